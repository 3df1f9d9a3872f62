#include "link/response.h"

#include "os/files.h"
#include "os/os.h"

enum {
    DEEPEST_NESTING = 64,
    MOST_FILES = 10000,
};

struct expansion {
    struct arena *arena;
    enum quoting quoting;
    struct strings open_files;
    size_t files_read;
    struct strings *expanded;
    struct error *error;
};

static bool expand(struct expansion *expansion, const struct strings *arguments)
{
    struct arena *arena = expansion->arena;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *path = string_after(arguments->items[i], "@");
        if (!path) {
            strings_add(arena, expansion->expanded, arguments->items[i]);
            continue;
        }
        char *content = NULL;
        if (!files_read_text(arena, path, &content, expansion->error))
            return false;
        const char *real = os_real_path(arena, path);
        real = real ? real : path;
        if (strings_contain(&expansion->open_files, real))
            return FAIL(expansion->error, "take the loop out of them",
                        "the response file %s includes itself, directly or through others", path);
        if (expansion->open_files.count == DEEPEST_NESTING || ++expansion->files_read > MOST_FILES)
            return FAIL(expansion->error, "join some of them",
                        "response files nest more than %d deep, or number more than %d, at %s",
                        DEEPEST_NESTING, MOST_FILES, path);
        struct strings inner = quoting_split(arena, content, expansion->quoting);
        strings_add(arena, &expansion->open_files, real);
        if (!expand(expansion, &inner))
            return false;
        expansion->open_files.count--;
    }
    return true;
}

bool response_expand(struct arena *arena, const struct strings *arguments, enum quoting quoting,
                     struct strings *expanded, struct error *error)
{
    struct expansion expansion = {
        .arena = arena, .quoting = quoting, .expanded = expanded, .error = error};
    return expand(&expansion, arguments);
}
