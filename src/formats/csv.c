#include "formats/csv.h"

#include <string.h>

#include "base/unicode.h"

static const char *take_quoted(struct text *field, const char *cursor)
{
    for (cursor++; *cursor; cursor++) {
        if (*cursor == '"' && *++cursor != '"')
            break;
        text_add_char(field, *cursor);
    }
    return cursor;
}

struct strings csv_split(struct arena *arena, const char *line, char delimiter)
{
    struct strings fields = {0};
    for (const char *cursor = line;; cursor++) {
        struct text field = text_new(arena);
        while (*cursor != delimiter && char_is_space(*cursor))
            cursor++;
        if (*cursor == '"')
            cursor = take_quoted(&field, cursor);
        const char *start = cursor;
        while (*cursor && *cursor != delimiter &&
               !(*cursor == '#' && (cursor == line || char_is_space(cursor[-1]))))
            cursor++;
        text_add_bytes(&field, start, (size_t)(cursor - start));
        strings_add(arena, &fields, string_unquote(arena, string_trim(arena, field.data)));
        if (*cursor != delimiter)
            return fields;
    }
}

const char *csv_field(struct arena *arena, const char *value)
{
    value = string_trim(arena, unicode_printable(arena, value));
    bool formula = *value && strchr("=+-@", *value);
    if (!formula && !strpbrk(value, ",;\"#"))
        return value;
    struct text field = text_new(arena);
    text_add(&field, formula ? "\"'" : "\"");
    for (; *value; value++)
        text_add_bytes(&field, *value == '"' ? "\"\"" : value, *value == '"' ? 2 : 1);
    text_add_char(&field, '"');
    return field.data;
}
