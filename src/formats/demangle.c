#include "formats/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "os/os.h"

enum {
    LONGEST_SHOWN = 160,
    LONGEST_MANGLED = 4096, /* the demangler recurses, and can run out of stack */
};

const char *demangle_briefly(struct arena *arena, const char *name)
{
    if (OS_PLATFORM.windows || !string_starts_with(name, "_Z"))
        return name;
    void *library = os_library_open("libstdc++.so.6", &(struct error){.arena = arena});
    os_function function = library && strlen(name) < LONGEST_MANGLED
                               ? os_library_function(library, "__cxa_demangle")
                               : NULL;
    int status = 0;
    char *plain = function ? ((char *(*)(const char *, char *, size_t *, int *))function)(
                                 name, NULL, NULL, &status)
                           : NULL;
    const char *whole = plain ? plain : name;
    const char *brief = string_format(arena, "%.*s%s", LONGEST_SHOWN, whole,
                                      strlen(whole) > LONGEST_SHOWN ? "..." : "");
    free(plain);
    return brief;
}
