#include "base/source.h"

#include <inttypes.h>
#include <string.h>

#include "base/size.h"

/* Far above the largest real symbol or string table, and far below what a damaged size asks for. */
#define LARGEST_LOAD (512 * MIB)

static bool read_span(void *state, uint64_t offset, void *buffer, size_t size, struct error *error)
{
    (void)error;
    const struct span *bytes = state;
    memcpy(buffer, bytes->data + offset, size);
    return true;
}

struct source source_from_span(struct span *bytes)
{
    return (struct source){read_span, bytes, 0, bytes->size};
}

bool source_slice(struct source source, uint64_t offset, uint64_t size, const char *what,
                  struct source *part, struct error *error)
{
    if (offset > source.size || size > source.size - offset)
        return FAIL(error, "build or download the file again",
                    "truncated or damaged: %s needs %" PRIu64 " bytes at offset %" PRIu64
                    ", but the data ends at %" PRIu64,
                    what, size, size_add(source.start, offset), source.start + source.size);
    *part = (struct source){source.read, source.state, source.start + offset, size};
    return true;
}

bool source_read(struct source source, uint64_t offset, void *buffer, size_t size, const char *what,
                 struct error *error)
{
    struct source part;
    return source_slice(source, offset, size, what, &part, error) &&
           (size == 0 || part.read(part.state, part.start, buffer, size, error));
}

bool source_load(struct arena *arena, struct source source, uint64_t offset, uint64_t size,
                 const char *what, struct span *bytes, struct error *error)
{
    struct source part;
    if (!source_slice(source, offset, size, what, &part, error))
        return false;
    if (size > LARGEST_LOAD)
        return FAIL(error, "build or download the file again",
                    "damaged: %s at offset %" PRIu64 " claims %s, and the most that is read is %s",
                    what, part.start, size_describe(arena, size),
                    size_describe(arena, LARGEST_LOAD));
    uint8_t *data = arena_allocate(arena, (size_t)size + 1, 1);
    *bytes = (struct span){data, (size_t)size};
    return source_read(part, 0, data, (size_t)size, what, error);
}
