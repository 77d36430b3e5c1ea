/* Matches the allocation sites of two builds, in which the same site may be on another line. */
#include "schemas/record/heap.h"

#include "schemas/util/alloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct listed_site {
    const struct heap_site *site;
    bool is_after;
    char *key;
    char *group; /* the key without its line numbers */
    const struct listed_site *partner;
};

/* The sites of one group in one build, in the order of their lines. */
struct site_span {
    struct listed_site *items;
    size_t count;
};

static char *drop_lines(const char *key)
{
    char *group = xstrdup(key);
    char *end = group;
    while (*key) {
        size_t digits = *key == ':' ? strspn(key + 1, "0123456789") : 0;
        if (digits && key[digits + 1] == ')')
            key += digits + 1;
        *end++ = *key++;
    }
    *end = '\0';
    return group;
}

static int compare_listed(const void *first, const void *second)
{
    const struct listed_site *left = first;
    const struct listed_site *right = second;
    int order = strcmp(left->group, right->group);
    order = order ? order : left->is_after - right->is_after;
    return order ? order : strverscmp(left->key, right->key);
}

enum site_match {
    SAME_KEY = 1,
    SAME_BYTES = 2,
};

/* Gives each single site the first single one of the other build that meets `match`. */
static void pair_sites(struct site_span before, struct site_span after, unsigned match)
{
    for (struct listed_site *old = before.items; old < before.items + before.count; old++) {
        for (size_t i = 0; !old->partner && i < after.count; i++) {
            struct listed_site *now = &after.items[i];
            if (now->partner || ((match & SAME_KEY) && strcmp(old->key, now->key) != 0) ||
                ((match & SAME_BYTES) && old->site->total_bytes != now->site->total_bytes))
                continue;
            old->partner = now;
            now->partner = old;
        }
    }
}

/* With as many sites in both builds, their order matches them. Otherwise some were added or
 * removed, and those that kept their size are matched first. */
static void pair_group(struct site_span before, struct site_span after)
{
    if (before.count == after.count) {
        pair_sites(before, after, 0);
        return;
    }
    pair_sites(before, after, SAME_KEY | SAME_BYTES);
    pair_sites(before, after, SAME_BYTES);
    pair_sites(before, after, SAME_KEY);
}

static int compare_changes(const void *first, const void *second)
{
    const struct heap_change *left = first;
    const struct heap_change *right = second;
    intmax_t left_size = imaxabs(left->after - left->before);
    intmax_t right_size = imaxabs(right->after - right->before);
    return (left_size < right_size) - (left_size > right_size);
}

struct heap_change *heap_ledger_changes(const struct heap_ledger *before,
                                        const struct heap_ledger *after, size_t *count)
{
    size_t total = before->site_count + after->site_count;
    SCOPED_FREE struct listed_site *sites = xcalloc(total, sizeof *sites);
    for (size_t i = 0; i < total; i++) {
        bool is_after = i >= before->site_count;
        const struct heap_site *site =
            is_after ? &after->sites[i - before->site_count] : &before->sites[i];
        char *key = heap_site_key(site);
        sites[i] = (struct listed_site){site, is_after, key, drop_lines(key), NULL};
    }
    qsort(sites, total, sizeof *sites, compare_listed);
    for (size_t first = 0, end = 0; first < total; first = end) {
        size_t olds = 0;
        for (; end < total && strcmp(sites[end].group, sites[first].group) == 0; end++)
            olds += !sites[end].is_after;
        pair_group((struct site_span){sites + first, olds},
                   (struct site_span){sites + first + olds, end - first - olds});
    }
    struct heap_change *changes = xcalloc(total, sizeof *changes);
    *count = 0;
    for (const struct listed_site *at = sites; at < sites + total; at++) {
        int64_t bytes = at->site->total_bytes;
        int64_t other = at->partner ? at->partner->site->total_bytes : 0;
        if (at->is_after && bytes != other)
            changes[(*count)++] = (struct heap_change){at->site, other, bytes};
        else if (!at->is_after && !at->partner && bytes != 0)
            changes[(*count)++] = (struct heap_change){at->site, bytes, 0};
        free(at->key);
        free(at->group);
    }
    qsort(changes, *count, sizeof *changes, compare_changes);
    return changes;
}
