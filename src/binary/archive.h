/* Static libraries: GNU, thin, BSD and MSVC. */
#ifndef BINARY_ARCHIVE_H
#define BINARY_ARCHIVE_H

#include "base/source.h"

struct archive {
    struct source source;
    bool thin; /* its members are files of their own, named relative to it */
    uint64_t first_member;
    struct span long_names;
    struct source index; /* the first symbol index; empty if there is none */
    bool wide_index;     /* its numbers have 64 bits */
};

struct member {
    const char *name;
    struct source content; /* empty in a thin archive */
    uint64_t next;         /* the offset of the member after it, or past the end */
};

bool archive_open(struct arena *arena, struct source source, struct archive *archive,
                  struct error *error);

/* The member whose header is at `offset`: `first_member`, then each `next` below the size. */
bool archive_member(struct arena *arena, const struct archive *archive, uint64_t offset,
                    struct member *member, struct error *error);

struct archive_symbol {
    const char *name;
    uint64_t member; /* the offset of the header of the member that defines it */
};

/* The symbol index, in its own order. */
bool archive_symbols(struct arena *arena, const struct archive *archive,
                     struct archive_symbol **symbols, size_t *count, struct error *error);

#endif
