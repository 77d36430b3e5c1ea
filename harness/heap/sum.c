/* Sums sites over ranks, and derives a record's heap metrics. */
#include "harness/heap/heap.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <string.h>

/* Keeps a record well below the size that its readers accept. */
#define MAX_SITES 50000

/* Code, stacks and MPI's shared memory stay below this in an ordinary program. */
#define NOTABLE_UNEXPLAINED_BYTES ((int64_t)128 << 20)

struct heap_site *site_table_find(struct site_table *table, const struct heap_site *site)
{
    SCOPED_FREE char *key = heap_site_key(site);
    size_t known = table->keys.count;
    size_t index = string_map_add(&table->keys, key);
    if (index == known) {
        struct heap_site empty = *site;
        empty.bytes = empty.total_bytes = empty.most_bytes = empty.total_most_bytes = 0;
        ARRAY_PUSH(table->sites, known, table->capacity, empty);
    }
    return &table->sites[index];
}

static int compare_sites(const void *first, const void *second)
{
    const struct heap_site *left = first;
    const struct heap_site *right = second;
    if (left->total_most_bytes != right->total_most_bytes)
        return left->total_most_bytes > right->total_most_bytes ? -1 : 1;
    SCOPED_FREE char *left_key = heap_site_key(left);
    SCOPED_FREE char *right_key = heap_site_key(right);
    return strcmp(left_key, right_key);
}

struct heap_ledger site_table_finish(struct site_table *table, struct arena *arena)
{
    struct heap_ledger ledger = {.attempted = true};
    size_t count = table->keys.count;
    if (count > MAX_SITES) {
        ledger.gap =
            arena_printf(arena, "the program has more than %d allocation sites", MAX_SITES);
    } else if (count) {
        ledger.sites = arena_alloc(arena, count, sizeof *ledger.sites);
        ledger.site_count = count;
        memcpy(ledger.sites, table->sites, count * sizeof *ledger.sites);
        qsort(ledger.sites, count, sizeof *ledger.sites, compare_sites);
    }
    free(table->sites);
    string_map_release(&table->keys);
    return ledger;
}

static int64_t larger(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

void heap_merge(const struct record *reports, size_t count, struct record *record,
                struct arena *arena)
{
    size_t worst = 0;
    for (size_t i = 0; i < count; i++) {
        if (!heap_ledger_has_figures(&reports[i].heap)) {
            record->heap = reports[i].heap;
            return;
        }
        if (record->per_rank[i].heap_peak_bytes > record->per_rank[worst].heap_peak_bytes)
            worst = i;
    }
    struct site_table table = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < reports[i].heap.site_count; j++) {
            const struct heap_site *site = &reports[i].heap.sites[j];
            struct heap_site *sum = site_table_find(&table, site);
            sum->bytes += i == worst ? site->bytes : 0;
            sum->total_bytes += site->bytes;
            sum->most_bytes = larger(sum->most_bytes, site->most_bytes);
            sum->total_most_bytes += site->most_bytes;
        }
    }
    if (count)
        record->heap = site_table_finish(&table, arena);
}

/* Returns whether the ledger leaves a large part of the resident peak unexplained. */
static bool add_metrics(const struct record *extra, struct record *record, struct arena *arena)
{
    int64_t worst = 0;
    int64_t total = 0;
    int64_t unexplained = 0;
    for (size_t i = 0; i < record->per_rank_count; i++) {
        struct record_rank *rank = &record->per_rank[i];
        rank->heap_peak_bytes = extra->per_rank[i].heap_peak_bytes;
        worst = larger(worst, rank->heap_peak_bytes);
        total += rank->heap_peak_bytes;
        unexplained = larger(unexplained, rank->peak_rss_bytes - rank->heap_peak_bytes);
    }
    const struct metric metrics[] = {
        metric_integer("heap_peak_bytes", worst, REDUCTION_MAX),
        metric_integer("total_heap_peak_bytes", total, REDUCTION_SUM),
        metric_integer("heap_unexplained_bytes", unexplained, REDUCTION_MAX),
    };
    for (size_t i = 0; i < ARRAY_COUNT(metrics); i++)
        metrics_set(&record->metrics, metrics[i], arena);
    return unexplained > larger(worst, NOTABLE_UNEXPLAINED_BYTES);
}

static const char *find_gap(const struct record *extra, const struct record *record,
                            struct arena *arena)
{
    if (extra->heap.gap)
        return extra->heap.gap;
    if (extra->status != LAUNCH_OK)
        return arena_printf(arena, "its extra launch did not succeed: %s%s%s", extra->cause,
                            extra->log ? "; see " : "", extra->log ? extra->log : "");
    if (!extra->heap.attempted || extra->per_rank_count != record->per_rank_count)
        return "a rank did not report its ledger";
    return NULL;
}

void heap_attach(const struct record *extra, struct record *record, struct arena *arena)
{
    struct words warnings = {.list = record->warnings, .arena = arena};
    const char *gap = find_gap(extra, record, arena);
    record->heap = gap ? (struct heap_ledger){.attempted = true, .gap = gap} : extra->heap;
    if (gap)
        words_add(&warnings, "arm \"%s\" has no heap ledger: %s", record->arm, gap);
    else if (add_metrics(extra, record, arena))
        words_add(&warnings,
                  "most of the resident peak of arm \"%s\" is not in its heap ledger (see "
                  "heap_unexplained_bytes); static arrays, stacks and mapped files have no sites",
                  record->arm);
    for (size_t i = 0; !gap && i < extra->warnings.count; i++)
        if (strncmp(extra->warnings.items[i], HEAP_WARNING, strlen(HEAP_WARNING)) == 0)
            words_add(&warnings, "arm \"%s\": %s", record->arm, extra->warnings.items[i]);
    record->warnings = warnings.list;
}
