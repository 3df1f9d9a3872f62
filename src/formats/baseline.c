#include "formats/baseline.h"

#include <cjson/cJSON.h>
#include <string.h>

static const char BASELINE_FIX[] = "make it with `cuda-archsel check --json PATH... > FILE`";

bool baseline_available(void)
{
    return true;
}

static const char *string_in(struct arena *arena, const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return value ? string_copy(arena, value, strlen(value)) : NULL;
}

static double number_in(const cJSON *object, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

static bool read_files(struct arena *arena, const cJSON *root, struct baseline *baseline)
{
    const cJSON *files = cJSON_GetObjectItemCaseSensitive(root, "files");
    if (!cJSON_IsArray(files))
        return false;
    for (const cJSON *file = files->child; file; file = file->next) {
        const char *path = string_in(arena, file, "path");
        const cJSON *gpus = cJSON_GetObjectItemCaseSensitive(file, "gpus");
        if (!path || !cJSON_IsArray(gpus))
            return false;
        for (const cJSON *gpu = gpus->child; gpu; gpu = gpu->next) {
            struct baseline_row row = {path, string_in(arena, gpu, "cc"),
                                       string_in(arena, gpu, "runs"), number_in(gpu, "served"),
                                       number_in(gpu, "containers")};
            if (!row.cc || !row.runs)
                return false;
            *LIST_PUSH(arena, baseline) = row;
        }
    }
    return true;
}

bool baseline_read(struct arena *arena, const char *name, const char *content,
                   struct baseline *baseline, struct error *error)
{
    const char *end = content;
    cJSON *root = cJSON_ParseWithOpts(content, &end, true);
    if (!root) {
        size_t line = 1;
        for (const char *cursor = content; cursor < end; cursor++)
            line += *cursor == '\n';
        return FAIL(error, BASELINE_FIX, "%s:%zu: this is not JSON", name, line);
    }
    bool read = read_files(arena, root, baseline);
    cJSON_Delete(root);
    return read ||
           FAIL(error, BASELINE_FIX,
                "%s is not a result of check: it needs files, each with a path and gpus", name);
}
