#include "base/map.h"

#include <string.h>

struct map_slot {
    uint32_t hash;
    uint32_t number; /* one more than the key's; 0 in a free slot */
};

/* Eight bytes at a time: C++ symbols are long. */
uint64_t map_hash(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        if (size - done >= 8)
            memcpy(&word, (const char *)bytes + done, 8);
        else
            memcpy(&word, (const char *)bytes + done, size - done);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
    hash *= UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

/* The slot that holds the key, or the free one where it would go. */
static struct map_slot *slot_for(const struct map *map, const char *key, uint32_t hash)
{
    for (size_t index = hash;; index++) {
        struct map_slot *slot = &map->slots[index & (map->capacity - 1)];
        if (slot->number == 0 ||
            (slot->hash == hash && string_equal(map->keys.items[slot->number - 1], key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    size_t capacity = map->capacity ? map->capacity * 4 : 16;
    struct map_slot *slots = arena_allocate(arena, capacity, sizeof *slots);
    for (size_t i = 0; i < map->capacity; i++) {
        size_t index = map->slots[i].hash;
        if (map->slots[i].number == 0)
            continue;
        while (slots[index & (capacity - 1)].number != 0)
            index++;
        slots[index & (capacity - 1)] = map->slots[i];
    }
    map->slots = slots;
    map->capacity = capacity;
}

size_t map_find(const struct map *map, const char *key)
{
    uint32_t number =
        map->capacity ? slot_for(map, key, (uint32_t)map_hash(key, strlen(key)))->number : 0;
    return number ? number - 1 : MAP_ABSENT;
}

size_t map_add(struct arena *arena, struct map *map, const char *key)
{
    if (map->keys.count * 3 >= map->capacity * 2)
        grow(arena, map);
    size_t length = strlen(key);
    uint32_t hash = (uint32_t)map_hash(key, length);
    struct map_slot *slot = slot_for(map, key, hash);
    if (slot->number == 0) {
        strings_add(arena, &map->keys, string_copy(arena, key, length));
        *slot = (struct map_slot){hash, (uint32_t)map->keys.count};
    }
    return slot->number - 1;
}

bool map_insert(struct arena *arena, struct map *map, const char *key)
{
    size_t before = map->keys.count;
    return map_add(arena, map, key) == before;
}
