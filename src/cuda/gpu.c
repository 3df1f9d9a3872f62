#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

const char *gpu_title(struct arena *arena, const struct gpu *gpu)
{
    return *gpu->name ? gpu->name : arch_dotted_name(arena, gpu->arch);
}

const char *gpu_describe(struct arena *arena, const struct gpu *gpu)
{
    return *gpu->name ? string_format(arena, "%s (%s)", gpu->name, cc_name(arena, gpu->arch.cc))
                      : gpu_title(arena, gpu);
}

void gpus_add_all(struct arena *arena, struct gpus *gpus, const struct gpus *more)
{
    for (size_t i = 0; i < more->count; i++)
        *LIST_PUSH(arena, gpus) = more->items[i];
}

static int compare_gpus(const void *left_gpu, const void *right_gpu)
{
    const struct gpu *left = left_gpu;
    const struct gpu *right = right_gpu;
    int differences[] = {
        arch_compare(left->arch, right->arch),  strcmp(left->name, right->name),
        (int)left->form - (int)right->form,     left->source_cc - right->source_cc,
        (int)left->origin - (int)right->origin, driver_compare(left->driver, right->driver),
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i];
    return 0;
}

void gpus_normalise(struct gpus *gpus)
{
    if (gpus->count == 0)
        return;
    qsort(gpus->items, gpus->count, sizeof *gpus->items, compare_gpus);
    size_t last = 0;
    for (size_t i = 1; i < gpus->count; i++) {
        if (compare_gpus(&gpus->items[last], &gpus->items[i]) == 0)
            gpus->items[last].count += gpus->items[i].count;
        else
            gpus->items[++last] = gpus->items[i];
    }
    gpus->count = last + 1;
}
