#include "collator/render/explanation.h"

#include "collator/explain/explain.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"

#include <math.h>

enum {
    MOST_VERDICT_FUNCTIONS = 50 /* of one arm in one cell */
};

struct explained_arm {
    struct document *document;
    const struct dataset *data;
    size_t cell;
    size_t arm;
    const char *name; /* of the arm, with its cell where there are cells */
};

/* Releases `text`. */
static void add_entry(const struct explained_arm *subject, const char *label, struct buffer *text,
                      const char *detail)
{
    document_add(subject->document, (struct block){.kind = BLOCK_ENTRY,
                                                   .label = label,
                                                   .text = buffer_text(text),
                                                   .detail = detail});
    buffer_release(text);
}

static struct number_text seconds_text(double seconds)
{
    return figure_scaled(fabs(seconds), UNIT_SECONDS);
}

/* Time in MPI is mostly waiting for other code, so it is named only if no other function changed.
 */
static const struct function_change *find_leading(const struct function_changes *changes)
{
    const struct function_change *in_mpi = NULL;
    for (const struct function_change *change = changes->items;
         change < changes->items + changes->count; change++) {
        double size = fabs(change->arm_seconds - change->baseline_seconds);
        if (change->within_noise)
            continue;
        if (text_equal(change->object, PROFILE_MPI))
            in_mpi = in_mpi ? in_mpi : change;
        else if (!in_mpi || 10 * size > fabs(in_mpi->arm_seconds - in_mpi->baseline_seconds))
            return change;
    }
    return in_mpi;
}

static void add_function(const struct explained_arm *subject, struct arena *arena)
{
    struct function_changes changes =
        function_changes_find(subject->data, subject->cell, subject->arm, arena);
    size_t baseline = subject->data->arms[subject->arm].baseline;
    if (!changes.reps || baseline == DATASET_NONE)
        return;
    const char *baseline_name = subject->data->arms[baseline].name;
    const struct function_change *change = changes.count ? find_leading(&changes) : NULL;
    const char *advice = "";
    struct buffer text = {0};
    if (change) {
        double seconds = change->arm_seconds - change->baseline_seconds;
        buffer_printf(&text, "%s spends %s %s in %s than %s", subject->name,
                      seconds_text(seconds).text, seconds > 0 ? "more" : "less", change->function,
                      baseline_name);
        if (change->file)
            buffer_printf(&text, ", most at %s:%d%s%s", change->file, change->line,
                          seconds > 0 ? "" : " of ", seconds > 0 ? "" : baseline_name);
        else
            advice = " To see the line, build with -g.";
        buffer_putc(&text, '.');
    } else {
        buffer_printf(&text, "No function of %s differs from %s beyond sampling noise.",
                      subject->name, baseline_name);
        advice = " Longer launches give more samples. Sleep and waits for files give none.";
    }
    add_entry(subject, "TIME", &text,
              arena_printf(arena, "All functions take %s against %s, as means of %zu rep%s.%s",
                           seconds_text(changes.arm_seconds).text,
                           seconds_text(changes.baseline_seconds).text, changes.reps,
                           text_plural(changes.reps), advice));
}

static void add_rank(const struct explained_arm *subject, struct arena *arena)
{
    struct rank_times times =
        rank_times_find(&subject->data->cells[subject->cell], subject->arm, arena);
    if (!times.awaited)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "In %s, the other ranks wait for rank %d.", subject->name,
                  times.awaited->rank);
    add_entry(subject, "RANK", &text,
              arena_printf(arena, "It computes for %s; their median is %s, and %s in MPI.",
                           seconds_text(times.awaited->compute_seconds).text,
                           seconds_text(times.others_compute_seconds).text,
                           seconds_text(times.others_mpi_seconds).text));
}

/* Adds `bytes` to the sum for `key`, which it frees, and returns that sum. */
static int64_t add_bytes(struct string_map *keys, int64_t *sums, char *key, int64_t bytes)
{
    size_t index = string_map_add(keys, key);
    free(key);
    return sums[index] += bytes;
}

/* Finds the program's line that grew most over all its callers, and returns its largest change. A
 * line grows no more than its function does, since the bytes may only have moved within that. */
static size_t find_grown_line(const struct heap_change *changes, size_t count, int64_t *growth)
{
    SCOPED(string_map_release) struct string_map keys = {0};
    SCOPED_FREE int64_t *sums = xcalloc(2 * count, sizeof *sums);
    size_t found = 0;
    /* The first pass adds up, and the second reads the sums. */
    for (size_t i = 0; i < 2 * count; i++) {
        const struct heap_change *change = &changes[i % count];
        const struct heap_site *site = change->site;
        if (site->in_mpi)
            continue;
        int64_t bytes = i < count ? change->after - change->before : 0;
        int64_t line = add_bytes(&keys, sums, heap_site_name(site), bytes);
        int64_t function = add_bytes(
            &keys, sums, string_format("in %s", site->function ? site->function : ""), bytes);
        int64_t grown = line < function ? line : function;
        if (i >= count && change->after > change->before && grown > *growth) {
            *growth = grown;
            found = i - count;
        }
    }
    return found;
}

static void add_site(const struct explained_arm *subject, struct arena *arena)
{
    const struct dataset_cell *cell = &subject->data->cells[subject->cell];
    size_t baseline = subject->data->arms[subject->arm].baseline;
    const struct dataset_launch *after = dataset_first_launch(cell, subject->arm);
    const struct dataset_launch *before =
        baseline == DATASET_NONE ? NULL : dataset_first_launch(cell, baseline);
    if (!before || !after || !after->profile.attempted || !heap_ledger_has_figures(&before->heap) ||
        !heap_ledger_has_figures(&after->heap))
        return;
    size_t count;
    SCOPED_FREE struct heap_change *changes =
        heap_ledger_changes(&before->heap, &after->heap, &count);
    int64_t growth = 0;
    size_t i = find_grown_line(changes, count, &growth);
    if (growth <= 0)
        return;
    SCOPED_FREE char *site = heap_site_name(changes[i].site);
    struct buffer text = {0};
    buffer_printf(&text, "%s holds %s more from %s than %s.", subject->name,
                  figure_scaled((double)growth, UNIT_BYTES).text, site,
                  subject->data->arms[baseline].name);
    const char *callers = changes[i].site->callers;
    add_entry(subject, "HEAP", &text,
              callers ? arena_printf(arena, "It grew most when called from %s.", callers) : NULL);
}

void document_add_explanation(struct document *document, const struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            SCOPED(arena_release) struct arena arena = {0};
            struct explained_arm subject = {document, data, cell, arm, data->arms[arm].name};
            if (wording_names_cells(data))
                subject.name =
                    arena_printf(&arena, "%s (%s)", subject.name, data->cells[cell].name);
            add_function(&subject, &arena);
            add_rank(&subject, &arena);
            add_site(&subject, &arena);
        }
    }
}

static json_t *function_to_json(const struct dataset *data, const struct function_change *change)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:f, s:f, s:f, s:b, s:o, s:o}", "cell",
                     json_text_or_null(data->cells[change->cell].name), "arm",
                     json_text_or_null(data->arms[change->arm].name), "function",
                     json_text_or_null(change->function), "object",
                     json_text_or_null(change->object), "baseline_seconds",
                     change->baseline_seconds, "arm_seconds", change->arm_seconds, "noise_seconds",
                     change->noise_seconds, "within_noise", change->within_noise, "file",
                     json_text_or_null(change->file), "line",
                     change->line ? json_integer(change->line) : json_null());
}

static void append_ranks(json_t *array, const struct dataset *data, size_t cell, size_t arm,
                         struct arena *arena)
{
    struct rank_times times = rank_times_find(&data->cells[cell], arm, arena);
    for (size_t i = 0; i < times.count; i++) {
        const struct profile_rank *rank = &times.ranks[i];
        json_array_append_new(array,
                              json_pack("{s:o, s:o, s:i, s:f, s:f, s:b}", "cell",
                                        json_text_or_null(data->cells[cell].name), "arm",
                                        json_text_or_null(data->arms[arm].name), "rank", rank->rank,
                                        "compute_seconds", rank->compute_seconds, "mpi_seconds",
                                        rank->mpi_seconds, "awaited", rank == times.awaited));
    }
}

void explanation_to_json(const struct dataset *data, json_t *verdict)
{
    SCOPED_FREE struct function_change *all = NULL;
    size_t count = 0;
    size_t capacity = 0;
    json_t *ranks = json_array();
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            SCOPED(arena_release) struct arena arena = {0};
            struct function_changes changes = function_changes_find(data, cell, arm, &arena);
            for (size_t i = 0; i < changes.count && i < MOST_VERDICT_FUNCTIONS; i++)
                ARRAY_PUSH(all, count, capacity, changes.items[i]);
            append_ranks(ranks, data, cell, arm, &arena);
        }
    }
    function_changes_sort(all, count);
    json_t *functions = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(functions, function_to_json(data, &all[i]));
    json_object_set_new(verdict, "functions", functions);
    json_object_set_new(verdict, "rank_times", ranks);
}
