#include "probe/query.h"

#include "base/unicode.h"
#include "os/os.h"

enum {
    MISSING_FUNCTION = -1,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    NAME_SIZE = 256,
    MOST_DEVICES = 4096,
};

struct library {
    void *handle;
    struct text *report;
    os_function function; /* the last one that find() found */
    const char *name;
};

static bool open_library(const char *const *names, struct library *library)
{
    struct error error = {.arena = library->report->arena};
    const char *first_failure = NULL;
    for (; *names; names++) {
        library->handle = os_library_open(*names, &error);
        if (library->handle)
            return true;
        first_failure = first_failure ? first_failure : error.message;
    }
    text_add_format(library->report, "absent\t%s\n", unicode_printable(error.arena, first_failure));
    return false;
}

static bool find(struct library *library, const char *name)
{
    library->name = name;
    library->function = os_library_function(library->handle, name);
    return library->function != NULL;
}

static bool succeeded(struct library *library, int status)
{
    if (status != 0)
        text_add_format(library->report, "failed\t%d\t%s\n", status, library->name);
    return status == 0;
}

/* The status of a function that has this parameter list, called with these arguments. */
#define CALL(library, name, parameters, ...)                                                       \
    (find(library, name) ? ((int(*) parameters)(library)->function)(__VA_ARGS__) : MISSING_FUNCTION)

static void report_gpu(struct text *report, int major, int minor, const char *uuid,
                       const char *name)
{
    struct arena *arena = report->arena;
    text_add_format(report, "gpu\t%d.%d\t%s\t%s\n", major, minor,
                    *uuid ? unicode_printable(arena, uuid) : "-", unicode_printable(arena, name));
}

static void query_driver_device(struct library *cuda, int ordinal)
{
    int device = 0;
    int major = 0;
    int minor = 0;
    char name[NAME_SIZE + 1] = "";
    if (!succeeded(cuda, CALL(cuda, "cuDeviceGet", (int *, int), &device, ordinal)) ||
        !succeeded(cuda, CALL(cuda, "cuDeviceGetAttribute", (int *, int, int), &major,
                              ATTRIBUTE_MAJOR, device)) ||
        !succeeded(cuda, CALL(cuda, "cuDeviceGetAttribute", (int *, int, int), &minor,
                              ATTRIBUTE_MINOR, device)))
        return;
    (void)CALL(cuda, "cuDeviceGetName", (char *, int, int), name, NAME_SIZE, device);
    report_gpu(cuda->report, major, minor, "", name);
}

void query_driver_api(struct text *report)
{
    struct library cuda = {.report = report};
    if (!open_library(OS_PLATFORM.driver_libraries, &cuda))
        return;
    int version = 0;
    if (CALL(&cuda, "cuDriverGetVersion", (int *), &version) == 0)
        text_add_format(report, "cuda\t%d\n", version);
    int count = 0;
    if (!succeeded(&cuda, CALL(&cuda, "cuInit", (unsigned), 0)) ||
        !succeeded(&cuda, CALL(&cuda, "cuDeviceGetCount", (int *), &count)))
        return;
    for (int i = 0; i < count && i < MOST_DEVICES; i++)
        query_driver_device(&cuda, i);
}

static void query_nvml_device(struct library *nvml, unsigned index)
{
    void *device = NULL;
    int major = 0;
    int minor = 0;
    char name[NAME_SIZE + 1] = "";
    char uuid[NAME_SIZE + 1] = "";
    if (!succeeded(nvml, CALL(nvml, "nvmlDeviceGetHandleByIndex_v2", (unsigned, void **), index,
                              &device)) ||
        !succeeded(nvml, CALL(nvml, "nvmlDeviceGetCudaComputeCapability", (void *, int *, int *),
                              device, &major, &minor)))
        return;
    (void)CALL(nvml, "nvmlDeviceGetName", (void *, char *, unsigned), device, name, NAME_SIZE);
    (void)CALL(nvml, "nvmlDeviceGetUUID", (void *, char *, unsigned), device, uuid, NAME_SIZE);
    report_gpu(nvml->report, major, minor, uuid, name);
}

void query_nvml(struct text *report)
{
    struct library nvml = {.report = report};
    if (!open_library(OS_PLATFORM.nvml_libraries, &nvml) ||
        !succeeded(&nvml, find(&nvml, "nvmlInit_v2") ? ((int (*)(void))nvml.function)()
                                                     : MISSING_FUNCTION))
        return;
    char number[NAME_SIZE + 1] = "";
    if (CALL(&nvml, "nvmlSystemGetDriverVersion", (char *, unsigned), number, NAME_SIZE) == 0)
        text_add_format(report, "driver\t%s\n", unicode_printable(report->arena, number));
    int version = 0;
    if (CALL(&nvml, "nvmlSystemGetCudaDriverVersion_v2", (int *), &version) == 0)
        text_add_format(report, "cuda\t%d\n", version);
    unsigned count = 0;
    if (!succeeded(&nvml, CALL(&nvml, "nvmlDeviceGetCount_v2", (unsigned *), &count)))
        return;
    for (unsigned i = 0; i < count && i < MOST_DEVICES; i++)
        query_nvml_device(&nvml, i);
}
