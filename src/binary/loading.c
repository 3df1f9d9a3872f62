#include "binary/loading.h"

static struct image as_image(const struct stored_images *images)
{
    return (struct image){images->kind == STORED_SASS ? IMAGE_SASS : IMAGE_PTX, images->arch, 0};
}

enum runs loading_runs(const struct stored_images *images, int gpu_cc)
{
    return images->kind > STORED_PTX ? RUNS_NO : image_runs(as_image(images), gpu_cc);
}

const struct stored_images *loading_choice(const struct container_group *group, int gpu_cc)
{
    const struct stored_images *choice = NULL;
    for (const struct stored_images *images = group->images.items;
         images < group->images.items + group->images.count; images++)
        if (loading_runs(images, gpu_cc) != RUNS_NO &&
            (!choice || image_is_preferred(as_image(images), as_image(choice), gpu_cc)))
            choice = images;
    return choice;
}

struct stored_list loading_unneeded(struct arena *arena, const struct inventory *inventory,
                                    const struct gpus *gpus)
{
    struct stored_list unneeded = {0};
    for (const struct container_group *group = inventory->items;
         group < inventory->items + inventory->count; group++) {
        bool *needed = arena_allocate(arena, group->images.count, sizeof *needed);
        for (size_t i = 0; i < gpus->count; i++) {
            const struct gpu *gpu = &gpus->items[i];
            const struct stored_images *choice = loading_choice(group, gpu->arch.cc);
            for (size_t j = 0; j < group->images.count; j++) {
                const struct stored_images *images = &group->images.items[j];
                bool asked_for = gpu->form >= FORM_VIRTUAL && images->kind == STORED_PTX &&
                                 images->arch.cc == gpu->arch.cc;
                /* The order among 90 and 90a is not documented, so both count as needed. */
                needed[j] |= asked_for || (choice && images->kind == choice->kind &&
                                           images->arch.cc == choice->arch.cc &&
                                           loading_runs(images, gpu->arch.cc) != RUNS_NO);
            }
        }
        for (size_t j = 0; j < group->images.count; j++)
            if (!needed[j] && group->images.items[j].kind <= STORED_PTX)
                stored_list_add(arena, &unneeded, group->images.items[j]);
    }
    return unneeded;
}
