#include "fake_gpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int fake_gpus(const char *variable, struct fake_gpu *gpus)
{
    const char *cursor = getenv(variable) ? getenv(variable) : getenv("FAKE_GPUS");
    int count = 0;
    for (; cursor && *cursor && count < FAKE_MOST_GPUS; count++) {
        char *end = NULL;
        gpus[count].major = (int)strtol(cursor, &end, 10);
        gpus[count].minor = (int)strtol(end + 1, &end, 10);
        end += *end == '=';
        int length = (int)strcspn(end, ";");
        (void)snprintf(gpus[count].name, sizeof gpus[count].name, "%.*s", length,
                       length ? end : "");
        cursor = end + length + (end[length] == ';');
    }
    return count;
}

int fake_start(const char *variable)
{
    const char *behaviour = getenv(variable);
    if (!behaviour)
        return 0;
    while (strcmp(behaviour, "hang") == 0)
        (void)sleep(1);
    if (strcmp(behaviour, "exit") == 0)
        _Exit(7);
    /* A string literal is read-only, so this is a real fault on every platform. */
    if (strcmp(behaviour, "crash") == 0)
        *(volatile char *)"read-only" = 0;
    return (int)strtol(behaviour, NULL, 10);
}

int fake_cuda_version(void)
{
    const char *version = getenv("FAKE_CUDA_VERSION");
    return version ? (int)strtol(version, NULL, 10) : 13000;
}
