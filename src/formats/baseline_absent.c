/* Takes the place of baseline.c in a build without cJSON. */
#include "formats/baseline.h"

bool baseline_available(void)
{
    return false;
}

bool baseline_read(struct arena *arena, const char *name, const char *content,
                   struct baseline *baseline, struct error *error)
{
    (void)arena;
    (void)content;
    (void)baseline;
    return FAIL(
        error,
        "install libcjson-dev (on Windows: vcpkg install cjson) and build cuda-archsel again",
        "cannot read %s: this cuda-archsel was built without cJSON", name);
}
