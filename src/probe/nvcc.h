/* Finds nvcc and asks it what it is. */
#ifndef PROBE_NVCC_H
#define PROBE_NVCC_H

#include "base/finding.h"
#include "cuda/toolkit.h"

/*
 * The first of CUDACXX, PATH, CUDAToolkit_ROOT, CUDA_PATH, CUDA_HOME and the usual folders. Fails
 * if there is none, or if CUDACXX names a program that is not there: `*named` tells which.
 */
bool nvcc_find(struct arena *arena, const char **path, bool *named, struct error *error);

/* The compiler that the user typed: a program, a toolkit's folder, or "ccache nvcc -ccbin g++". */
bool nvcc_resolve(struct arena *arena, const char *typed, const char **path, struct error *error);

/* Runs nvcc, or a clang, for its version and targets. */
bool nvcc_describe(struct arena *arena, const char *path, struct toolkit *toolkit,
                   struct error *error);

/* Warns if PATH and CUDA_HOME name different releases. */
void nvcc_compare_with_home(struct arena *arena, const struct toolkit *chosen,
                            struct findings *findings);

#endif
