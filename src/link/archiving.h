/* The size of the static library that ar or lib would write. */
#ifndef LINK_ARCHIVING_H
#define LINK_ARCHIVING_H

#include "link/linking.h"

/* Fills the link's `inputs` and `fatbins` too, and `counts.exports` with the number of members. */
struct image_size archiving_measure(struct linking *linking);

#endif
