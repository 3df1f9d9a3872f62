#include "base/finding.h"

void findings_add(struct findings *findings, enum severity severity, const char *code,
                  const char *fix, const char *format, ...)
{
    struct text message = text_new(findings->arena);
    va_list arguments;
    va_start(arguments, format);
    text_add_format_list(&message, format, arguments);
    va_end(arguments);
    *LIST_PUSH(findings->arena, findings) =
        (struct finding){code, severity, message.data, fix ? fix : ""};
}

bool findings_reach(const struct findings *findings, enum severity severity)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].severity >= severity)
            return true;
    return false;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
