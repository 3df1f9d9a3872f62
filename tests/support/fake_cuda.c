/* libcuda.so.1 or nvcuda.dll. FAKE_CUDA says how it misbehaves: see fake_gpus.h. */
#include <stdio.h>
#include <stdlib.h>

#include "fake_gpus.h"

enum {
    INVALID_VALUE = 1,
    NOT_INITIALISED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
};

static struct fake_gpu visible[FAKE_MOST_GPUS];
static int visible_count = -1;

int cuDriverGetVersion(int *version)
{
    *version = fake_cuda_version();
    return 0;
}

/* As the real one does, it stops reading the mask at the first entry that names no GPU. */
int cuInit(unsigned flags)
{
    int failure = flags ? INVALID_VALUE : fake_start("FAKE_CUDA");
    if (failure)
        return failure;
    struct fake_gpu all[FAKE_MOST_GPUS];
    int count = fake_gpus("FAKE_CUDA_GPUS", all);
    const char *mask = getenv("CUDA_VISIBLE_DEVICES");
    for (visible_count = 0; visible_count < count; visible_count++) {
        char *end = NULL;
        long index = mask ? strtol(mask, &end, 10) : visible_count;
        if (mask && (end == mask || index < 0 || index >= count))
            break;
        visible[visible_count] = all[index];
        mask = mask ? end + (*end == ',') : NULL;
    }
    return visible_count > 0 ? 0 : NO_DEVICE;
}

int cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return visible_count < 0 ? NOT_INITIALISED : 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= 0 && ordinal < visible_count ? 0 : INVALID_DEVICE;
}

/* A GPU of compute capability 0.0 stands for one that has fallen off the bus. */
int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    if (attribute != 75 && attribute != 76)
        return INVALID_VALUE;
    *value = attribute == 75 ? visible[device].major : visible[device].minor;
    return visible[device].major > 0 ? 0 : 999;
}

int cuDeviceGetName(char *name, int size, int device)
{
    (void)snprintf(name, (size_t)size, "%s", visible[device].name);
    return 0;
}
