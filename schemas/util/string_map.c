#include "schemas/util/string_map.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"

#include <stdlib.h>
#include <string.h>

uint64_t bytes_hash(const void *bytes, size_t length)
{
    const unsigned char *next = bytes;
    uint64_t hash = random_mix(length + 1);
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = random_mix(hash ^ word);
    }
    word = 0;
    memcpy(&word, next, length);
    return random_mix(hash ^ word);
}

static bool text_matches(const char *stored, const char *text, size_t length)
{
    return strncmp(stored, text, length) == 0 && stored[length] == '\0';
}

/* The slot that holds `text`, or the empty one where it belongs. */
static uint32_t *slot_of(const struct string_map *map, const char *text, size_t length)
{
    size_t mask = map->slot_count - 1;
    size_t slot = (size_t)bytes_hash(text, length) & mask;
    while (map->slots[slot] && !text_matches(map->texts[map->slots[slot] - 1], text, length))
        slot = (slot + 1) & mask;
    return &map->slots[slot];
}

static bool grow_slots(struct string_map *map)
{
    size_t slot_count = map->slot_count ? 2 * map->slot_count : 64;
    uint32_t *slots = xcalloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(map->slots);
    map->slots = slots;
    map->slot_count = slot_count;
    for (size_t i = 0; i < map->count; i++)
        *slot_of(map, map->texts[i], strlen(map->texts[i])) = (uint32_t)i + 1;
    return true;
}

size_t string_map_find_length(const struct string_map *map, const char *text, size_t length)
{
    uint32_t entry = map->slots ? *slot_of(map, text, length) : 0;
    return entry ? entry - 1 : STRING_MAP_NONE;
}

size_t string_map_find(const struct string_map *map, const char *text)
{
    return string_map_find_length(map, text, strlen(text));
}

size_t string_map_add(struct string_map *map, const char *text)
{
    size_t index = string_map_find(map, text);
    if (index != STRING_MAP_NONE || map->count >= UINT32_MAX / 2)
        return index;
    if (2 * map->count >= map->slot_count && !grow_slots(map))
        return STRING_MAP_NONE;
    const char *copy = arena_strdup(&map->arena, text);
    if (!copy || !ARRAY_RESERVE(map->texts, map->capacity, map->count + 1))
        return STRING_MAP_NONE;
    map->texts[map->count] = copy;
    *slot_of(map, text, strlen(text)) = (uint32_t)map->count + 1;
    return map->count++;
}

void string_map_release(struct string_map *map)
{
    free(map->texts);
    free(map->slots);
    arena_release(&map->arena);
    *map = (struct string_map){0};
}
