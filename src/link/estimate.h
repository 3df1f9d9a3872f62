/* The size of the image that a link would write, from the loaded sections of its inputs. */
#ifndef LINK_ESTIMATE_H
#define LINK_ESTIMATE_H

#include "link/command.h"

struct estimate {
    uint64_t image_bytes;
    uint64_t low;  /* the objects' sections that no linker may drop or merge */
    uint64_t high; /* every section, those of all archive members included */
    uint64_t fatbin_bytes;
};

bool estimate_link(struct arena *arena, const struct link_command *command,
                   struct estimate *estimate, struct error *error);

#endif
