#include "base/error.h"

#include <string.h>

void error_set(struct error *error, const char *fix, const char *format, ...)
{
    struct text message = text_new(error->arena);
    va_list arguments;
    va_start(arguments, format);
    text_add_format_list(&message, format, arguments);
    va_end(arguments);
    error->message = message.data;
    error->fix = fix ? string_copy(error->arena, fix, strlen(fix)) : NULL;
}

void error_locate(struct error *error, const char *place)
{
    error->message = string_format(error->arena, "%s: %s", place, error->message);
}
