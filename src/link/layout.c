#include "link/layout.h"

#include <string.h>

/* Up to this alignment, padding evens out over many sections, whatever their order. */
enum {
    SMALL_ALIGNMENT = 16
};

struct output_section *layout_section(struct layout *layout, const char *name)
{
    size_t index = map_add(layout->arena, &layout->names, name);
    if (index == layout->count)
        *LIST_PUSH(layout->arena, layout) =
            (struct output_section){.name = layout->names.keys.items[index], .alignment = 1};
    return &layout->items[index];
}

uint64_t layout_place(struct output_section *output, uint64_t size, uint64_t alignment,
                      bool certain)
{
    uint64_t offset = size_align(output->size.figure, alignment);
    uint64_t padding = offset - output->size.figure;
    uint64_t worst_padding = alignment > SMALL_ALIGNMENT ? alignment : padding;
    range_add(&output->size, (struct range){certain ? size : 0, size_add(size, padding),
                                            size_add(size, worst_padding)});
    output->padding += alignment > SMALL_ALIGNMENT ? 0 : padding;
    output->alignment = alignment > output->alignment ? alignment : output->alignment;
    return offset;
}

static uint64_t *slot_for(uint64_t *slots, size_t capacity, uint64_t hash)
{
    size_t index = (size_t)hash & (capacity - 1);
    while (slots[index] != 0 && slots[index] != hash)
        index = (index + 1) & (capacity - 1);
    return &slots[index];
}

static bool is_new_piece(struct layout *layout, uint64_t hash)
{
    if (layout->piece_count * 3 >= layout->piece_capacity * 2) {
        size_t capacity = layout->piece_capacity ? layout->piece_capacity * 4 : 1024;
        uint64_t *slots = arena_allocate(layout->arena, capacity, sizeof *slots);
        for (size_t i = 0; i < layout->piece_capacity; i++)
            if (layout->pieces[i] != 0)
                *slot_for(slots, capacity, layout->pieces[i]) = layout->pieces[i];
        layout->pieces = slots;
        layout->piece_capacity = capacity;
    }
    hash |= UINT64_C(1) << 63;
    uint64_t *slot = slot_for(layout->pieces, layout->piece_capacity, hash);
    bool is_new = *slot == 0;
    *slot = hash;
    layout->piece_count += is_new;
    return is_new;
}

uint64_t layout_merge(struct layout *layout, struct span content, bool strings, uint64_t width,
                      uint64_t alignment)
{
    if (width == 0 || width > content.size || (strings && width > 1))
        return content.size;
    uint64_t added = 0;
    for (size_t offset = 0; content.size - offset >= width;) {
        const uint8_t *end = strings ? memchr(content.data + offset, 0, content.size - offset)
                                     : content.data + offset + width - 1;
        size_t length = end ? (size_t)(end - content.data) + 1 - offset : content.size - offset;
        if (is_new_piece(layout, map_hash(content.data + offset, length) + alignment))
            added += size_align(length, strings ? alignment : 1);
        offset += length;
    }
    return added < content.size ? added : content.size;
}

struct range output_section_size(const struct output_section *output)
{
    struct range size = output->size;
    range_add(&size, (struct range){0, 0, output->padding / 2 + 16 * SMALL_ALIGNMENT});
    return size;
}
