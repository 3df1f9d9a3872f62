#include "base/span.h"

#include <string.h>

bool span_starts_with(struct span span, const void *prefix, size_t size)
{
    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

const char *span_string(struct span span, uint64_t offset)
{
    if (offset >= span.size)
        return NULL;
    /* A string table ends in a NUL, which settles it for every string inside. */
    if (span.data[span.size - 1] != 0 && !memchr(span.data + offset, 0, span.size - (size_t)offset))
        return NULL;
    return (const char *)span.data + offset;
}
