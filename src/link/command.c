#include "link/command.h"

#include <string.h>

#include "base/path.h"
#include "link/response.h"
#include "os/files.h"
#include "os/os.h"

/* "x86_64-linux-gnu-g++-12.exe" has the words x86_64, linux, gnu, g++ and 12. */
static bool program_is(struct arena *arena, const char *program, const char *names)
{
    struct strings words = string_split(arena, string_lower(arena, path_name(program)), "-.");
    for (size_t i = 0; i < words.count; i++)
        if (string_is_one_of(words.items[i], "ar ranlib nm"))
            return false;
    for (size_t i = 0; i < words.count; i++)
        if (string_is_one_of(words.items[i], names))
            return true;
    return false;
}

static void parse_gnu(struct arena *arena, const struct strings *arguments,
                      struct link_command *command)
{
    command->output = "a.out";
    for (size_t i = 1; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        bool separate = i + 1 < arguments->count &&
                        string_is_one_of(argument, "-o -L -l -ccbin -gencode -T -z -u -e -soname "
                                                   "-rpath -Xcompiler -isystem -I -MF -MT");
        const char *value =
            separate ? arguments->items[++i] : argument + (argument[0] && argument[1] ? 2 : 0);
        if (argument[0] != '-')
            strings_add(arena, &command->inputs, argument);
        else if (argument[1] == 'o')
            command->output = value;
        else if (argument[1] == 'L')
            strings_add(arena, &command->folders, value);
        else if (argument[1] == 'l')
            strings_add(arena, &command->libraries, string_format(arena, "lib%s.a", value));
        else if (strstr(argument, "--gc-sections"))
            command->collects_garbage = true;
    }
}

static void parse_microsoft(struct arena *arena, const struct strings *arguments,
                            struct link_command *command)
{
    command->output = "the image";
    for (size_t i = 1; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        const char *lower = string_lower(arena, argument);
        bool is_option =
            argument[0] == '-' || (argument[0] == '/' && os_file_kind(argument) != OS_FILE);
        if (!is_option)
            strings_add(arena,
                        os_file_kind(argument) == OS_FILE ? &command->inputs : &command->libraries,
                        argument);
        else if (string_starts_with(lower + 1, "out:"))
            command->output = strchr(argument, ':') + 1;
        else if (string_starts_with(lower + 1, "libpath:"))
            strings_add(arena, &command->folders, strchr(argument, ':') + 1);
    }
    struct strings folders = files_search_path(arena, "LIB");
    for (size_t i = 0; i < folders.count; i++)
        strings_add(arena, &command->folders, folders.items[i]);
}

bool link_command_parse(struct arena *arena, const struct strings *arguments,
                        struct link_command *command, struct error *error)
{
    *command = (struct link_command){0};
    /* Launchers and `cmake -E vs_link_exe ... --` come before the linker itself. */
    for (size_t first = 0; first < arguments->count; first++) {
        const char *program = arguments->items[first];
        if (program[0] == '-' ||
            (first > 0 && !program_is(arena, arguments->items[0], "cmake ccache sccache env time")))
            continue;
        bool microsoft = program_is(arena, program, "link");
        if (!microsoft && !program_is(arena, program, "cc c++ gcc g++ clang clang++ nvcc ld mold"))
            continue;
        struct strings expanded = {0};
        struct strings rest = {arguments->items + first, arguments->count - first, 0};
        if (!response_expand(arena, &rest, microsoft ? QUOTING_WINDOWS : QUOTING_GNU, &expanded,
                             error))
            return false;
        (microsoft ? parse_microsoft : parse_gnu)(arena, &expanded, command);
        return true;
    }
    return FAIL(error, NULL, "%s is not a linker that cuda-archsel knows", arguments->items[0]);
}
