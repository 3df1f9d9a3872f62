/*
 * inih tells sections, keys and continued lines apart. It also cuts long lines, cuts "75 ;80" to
 * "75" and joins an indented key to the one above, and only Debian's build can be told not to. So
 * it is fed the start of one line at a time, and values are taken from the whole line.
 */
#include "formats/settings.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "cuda/gpu_list.h"

struct reader {
    struct arena *arena;
    const char *name;
    char *rest;
    const char *line; /* the one that inih is looking at, whole */
    int number;
    bool continues; /* it goes on with the value above */
    bool in_value;  /* there is a value above, in this section */
    struct settings *settings;
    struct error *error;
    int failed_line;
};

bool settings_available(void)
{
    return true;
}

/* "aws:g5" continues a list, though inih would also take a colon for an equals sign. */
static bool has_key(const char *line)
{
    size_t length = strcspn(line, "=:#;");
    return line[length] == '=' ||
           (line[length] == ':' && (char_is_space(line[length + 1]) || !line[length + 1]));
}

static char *next_line(char *buffer, int size, void *stream)
{
    struct reader *reader = stream;
    const char *line = reader->failed_line ? NULL : string_take_line(&reader->rest);
    if (!line)
        return NULL;
    reader->number++;
    reader->line = string_trim(reader->arena, line);
    reader->in_value &= *reader->line != '[';
    reader->continues = reader->in_value && char_is_space(*line) && !has_key(reader->line);
    (void)snprintf(buffer, (size_t)size, "%s%.*s\n", reader->continues ? " " : "", size - 4,
                   reader->line);
    return buffer;
}

/* Whether the text after a semicolon could be more of a list, mistyped or not. */
static bool may_be_list(struct arena *arena, const char *text)
{
    struct strings pieces = string_split(arena, text, ",;#");
    if (pieces.count == 0)
        return false;
    struct error ignored = {.arena = arena};
    struct gpu_list list = {0};
    const char *first = pieces.items[0];
    return gpu_list_parse(arena, first, NULL, &list, &ignored) ||
           (string_has_digit(first) && !strchr(first, ' '));
}

static bool read_value(struct reader *reader, const char *key, const char *text, const char **value)
{
    text += strspn(text, " \t");
    const char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    const char *end = closing ? closing : text;
    while (*end && !((*end == '#' || *end == ';') && (end == text || char_is_space(end[-1]))))
        end++;
    if (*end == ';' && !closing && string_is_one_of(key, "gpus fallback supported exclude keep") &&
        may_be_list(reader->arena, end + 1))
        return FAIL(reader->error, "separate items with commas, and start a comment with #",
                    "'%s' could be a comment or more of the list", end);
    *value = string_unquote(
        reader->arena,
        string_trim(reader->arena, string_copy(reader->arena, text, (size_t)(end - text))));
    return true;
}

static const char *normal_name(struct arena *arena, const char *name)
{
    struct strings words = string_split(arena, string_lower(arena, name), "_- \t");
    return strings_join(arena, &words, "-");
}

static int take_setting(void *stream, const char *section, const char *name, const char *cut_value)
{
    (void)cut_value;
    struct reader *reader = stream;
    struct arena *arena = reader->arena;
    const char *key = normal_name(arena, name);
    const char *value = NULL;
    if (!read_value(reader, key,
                    reader->continues ? reader->line
                                      : reader->line + strcspn(reader->line, "=:") + 1,
                    &value)) {
        reader->failed_line = reader->number;
        return 0;
    }
    if (reader->continues) {
        struct setting *above = &reader->settings->items[reader->settings->count - 1];
        above->value =
            string_format(arena, "%s%s%s", above->value, *above->value ? "\n" : "", value);
        return 1;
    }
    *LIST_PUSH(arena, reader->settings) =
        (struct setting){normal_name(arena, section), key, value,
                         string_format(arena, "%s:%d", reader->name, reader->number)};
    reader->in_value = *name != '\0';
    return 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): next_line() writes through `rest`. */
bool settings_read(struct arena *arena, const char *name, char *content, struct settings *settings,
                   struct error *error)
{
    struct reader reader = {
        .arena = arena, .name = name, .rest = content, .settings = settings, .error = error};
    int line = ini_parse_stream(next_line, &reader, take_setting, &reader);
    if (line == 0)
        return true;
    if (line != reader.failed_line)
        error_set(error,
                  "write `key = value` or `[select]`; start a comment with #, and indent a line "
                  "that continues a list",
                  "this line is not a setting, a section or a comment");
    return FAIL_AT(error, string_format(arena, "%s:%d", name, line));
}
