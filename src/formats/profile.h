/* A saved list of GPUs: CSV with a header, as nvidia-smi prints it. See docs/files.md. */
#ifndef FORMATS_PROFILE_H
#define FORMATS_PROFILE_H

#include "base/error.h"
#include "cuda/gpu.h"

/* Adds a GPU for each row. `content` is cut up in place. Errors start with `name` and the line. */
bool profile_read(struct arena *arena, const char *name, char *content, struct gpus *gpus,
                  struct error *error);

const char *profile_write(struct arena *arena, const struct gpus *gpus, const char *host);

#endif
