/* A driver's version, and whether it can run what a toolkit builds. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "base/error.h"

/* All zero where nothing is known. */
struct driver {
    int parts[3]; /* of "535.104.05" */
    int part_count;
    int cuda_version; /* the newest CUDA version that it supports */
};

/* Reads "535.104.05", "535", "r535" or the CUDA version "12.2". */
bool driver_parse(const char *typed, struct driver *driver, struct error *error);

/* "535.104.05", or "" if only its CUDA version is known. */
const char *driver_number(struct arena *arena, struct driver driver);

/* "driver 535.104.05 (CUDA 12.2)" */
const char *driver_describe(struct arena *arena, struct driver driver);

int driver_compare(struct driver left, struct driver right);

/* Both are true of a driver about which nothing is known. */
bool driver_runs_toolkit(struct driver driver, int toolkit_version);
bool driver_compiles_ptx(struct driver driver, int toolkit_version);

/* The PTX ISA version (10 * major + minor) of a CUDA version, or 0 if it is not in the table. */
int ptx_isa_of(int cuda_version);

/* "driver 525.60.13 or later": the oldest that runs the toolkit's cubins, or that compiles its PTX.
 */
const char *driver_needed(struct arena *arena, int toolkit_version, bool for_ptx);

#endif
