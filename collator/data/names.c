#include "collator/data/names.h"

#include "schemas/base/array.h"
#include "schemas/base/random.h"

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

/* The slot that holds `text`, or the empty one where it belongs. */
static uint32_t *slot_of(const struct names *names, const char *text)
{
    size_t mask = names->slot_count - 1;
    size_t slot = (size_t)bytes_hash(text, strlen(text)) & mask;
    while (names->slots[slot] && strcmp(names->texts[names->slots[slot] - 1], text) != 0)
        slot = (slot + 1) & mask;
    return &names->slots[slot];
}

static bool grow_slots(struct names *names)
{
    size_t slot_count = names->slot_count ? 2 * names->slot_count : 64;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, names->texts[i]) = (uint32_t)i + 1;
    return true;
}

size_t names_find(const struct names *names, const char *text)
{
    uint32_t entry = names->slots ? *slot_of(names, text) : 0;
    return entry ? entry - 1 : NAMES_NONE;
}

size_t names_add(struct names *names, const char *text)
{
    size_t index = names_find(names, text);
    if (index != NAMES_NONE || names->count >= UINT32_MAX / 2)
        return index;
    if (2 * names->count >= names->slot_count && !grow_slots(names))
        return NAMES_NONE;
    const char *copy = arena_strdup(&names->arena, text);
    if (!copy || !ARRAY_RESERVE(names->texts, names->capacity, names->count + 1))
        return NAMES_NONE;
    names->texts[names->count] = copy;
    *slot_of(names, text) = (uint32_t)names->count + 1;
    return names->count++;
}

void names_release(struct names *names)
{
    free(names->texts);
    free(names->slots);
    arena_release(&names->arena);
    *names = (struct names){0};
}
