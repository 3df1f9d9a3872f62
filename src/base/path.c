#include "base/path.h"

#include <string.h>

static bool is_slash(char character)
{
    return character == '/' || character == '\\';
}

bool path_is_absolute(const char *path)
{
    return is_slash(path[0]) || (char_is_letter(path[0]) && path[1] == ':' && is_slash(path[2]));
}

const char *path_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (is_slash(*path))
            name = path + 1;
    return name;
}

const char *path_file_name(const char *path)
{
    const char *name = path_name(path);
    return strrchr(name, '!') ? strrchr(name, '!') + 1 : name;
}

const char *path_folder(struct arena *arena, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    if (length == 0)
        return ".";
    return string_copy(arena, path, length > 1 ? length - 1 : 1);
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (path_is_absolute(name) || !*folder || string_equal(folder, "."))
        return name;
    return string_format(arena, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
}
