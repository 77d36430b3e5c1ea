/* Finds the rungs of a ladder, reads each part's values there, and fits and ranks the parts. */
#include "collator/growth/growth.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <string.h>

/* A site without a law falls if its last step drops by more than this. */
#define LEVEL_FRACTION 0.03

/* Resident memory varies between launches by less than this. */
#define NOTABLE_RISE_BYTES (4 << 20)

struct growth_reader {
    const struct dataset *data;
    const struct growth_request *request;
    struct growth *growth;
    struct arena *arena;
};

PRINTF_LIKE(3, 4)
static bool fail_at(const struct growth_reader *reader, size_t cell, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    reader->growth->gap = arena_printf(reader->arena, "cell %s: %s", reader->data->cells[cell].name,
                                       buffer_text(&cause));
    return false;
}

static bool read_median(const struct growth_reader *reader, const struct expr *expr, size_t cell,
                        double *median)
{
    struct expr_scope scope = {.data = reader->data,
                               .cell = cell,
                               .arm = reader->growth->arm,
                               .reference = reader->request->reference};
    struct expr_summary summary;
    struct error error;
    if (!expr_summarize(expr, &scope, &summary, &error))
        return fail_at(reader, cell, "%s", error.message);
    if (!value_is_number(summary.median))
        return fail_at(reader, cell, "%s is not a number", expr->text);
    *median = value_to_double(summary.median);
    return true;
}

static bool add_rung(const struct growth_reader *reader, size_t cell)
{
    struct growth *growth = reader->growth;
    double step = 0;
    if (!reader->data->cells[cell].obtained)
        return fail_at(reader, cell, "no rep is complete");
    if (!read_median(reader, reader->request->over, cell, &step))
        return false;
    if (step < 1)
        return fail_at(reader, cell, "%s is below 1", growth->over);
    size_t at = growth->rung_count++;
    for (; at > 0 && growth->steps[at - 1] > step; at--) {
        growth->steps[at] = growth->steps[at - 1];
        growth->cells[at] = growth->cells[at - 1];
    }
    growth->steps[at] = step;
    growth->cells[at] = cell;
    if (at > 0 && growth->steps[at - 1] == step)
        return fail_at(reader, cell, "%s is %g, as in cell %s; choose one ladder with \"cells\"",
                       growth->over, step, reader->data->cells[growth->cells[at - 1]].name);
    return true;
}

static bool read_rungs(const struct growth_reader *reader)
{
    struct growth *growth = reader->growth;
    size_t cell_count = reader->data->cell_count;
    growth->steps = arena_alloc(reader->arena, cell_count, sizeof *growth->steps);
    growth->cells = arena_alloc(reader->arena, cell_count, sizeof *growth->cells);
    for (size_t cell = 0; cell < cell_count; cell++)
        if ((!reader->request->cells || reader->request->cells[cell]) && !add_rung(reader, cell))
            return false;
    if (growth->rung_count < LAW_LEAST_RUNGS)
        growth->gap = arena_printf(reader->arena,
                                   "the ladder is too short to fit: a law needs %d values of %s, "
                                   "and there are %zu",
                                   LAW_LEAST_RUNGS, growth->over, growth->rung_count);
    else if (growth->at <= growth->steps[0])
        growth->gap = arena_printf(reader->arena, "\"at\" must be above the first rung, %s = %g",
                                   growth->over, growth->steps[0]);
    return !growth->gap;
}

static struct growth_part new_part(const struct growth_reader *reader, const struct heap_site *site)
{
    return (struct growth_part){
        .site = site,
        .values = arena_alloc(reader->arena, reader->growth->rung_count, sizeof(double))};
}

static bool read_metric(const struct growth_reader *reader)
{
    struct growth *growth = reader->growth;
    growth->parts = arena_alloc(reader->arena, 1, sizeof *growth->parts);
    growth->parts[growth->part_count++] = new_part(reader, NULL);
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        if (!read_median(reader, reader->request->metric, growth->cells[rung],
                         &growth->parts->values[rung]))
            return false;
    return true;
}

/* The parts by their site's key. */
struct part_table {
    struct string_map keys;
    struct growth_part *parts;
    size_t capacity;
};

static void add_ledger(const struct growth_reader *reader, const struct heap_ledger *ledger,
                       size_t rung, struct part_table *table)
{
    for (size_t i = 0; i < ledger->site_count; i++) {
        const struct heap_site *site = &ledger->sites[i];
        double bytes = reader->request->subject == GROWTH_OF_SITES
                           ? (double)site->most_bytes
                           : (double)site->total_most_bytes / reader->growth->steps[rung];
        if (bytes == 0)
            continue;
        SCOPED_FREE char *key = heap_site_key(site);
        size_t known = table->keys.count;
        size_t index = string_map_add(&table->keys, key);
        if (index == known)
            ARRAY_PUSH(table->parts, known, table->capacity, new_part(reader, site));
        double *value = &table->parts[index].values[rung];
        if (bytes >= *value && rung == reader->growth->rung_count - 1)
            table->parts[index].at_peak =
                reader->request->subject == GROWTH_OF_SITES
                    ? (double)site->bytes
                    : (double)site->total_bytes / reader->growth->steps[rung];
        *value = fmax(*value, bytes);
    }
}

/* Of several reps, each site's largest figure counts. */
static bool read_ledgers(const struct growth_reader *reader, size_t rung, struct part_table *table)
{
    size_t index = reader->growth->cells[rung];
    const struct dataset_cell *cell = &reader->data->cells[index];
    for (size_t i = 0; i < cell->rep_count; i++) {
        if (!cell->reps[i].counted)
            continue;
        const struct dataset_launch *launch = cell->reps[i].launches[reader->growth->arm];
        const struct heap_ledger *ledger = &launch->heap;
        if (!heap_ledger_has_figures(ledger))
            return fail_at(reader, index, "no heap ledger: %s",
                           ledger->gap ? ledger->gap : "none was taken");
        add_ledger(reader, ledger, rung, table);
    }
    return true;
}

/* The metric's largest value in the rung's reps, or NaN. */
static double read_most(const struct growth_reader *reader, const char *name, size_t rung)
{
    const struct dataset_cell *cell = &reader->data->cells[reader->growth->cells[rung]];
    size_t metric = dataset_find_metric(reader->data, name);
    double most = NAN;
    struct value value;
    for (size_t i = 0; i < cell->rep_count; i++)
        if (cell->reps[i].counted &&
            dataset_launch_value(cell->reps[i].launches[reader->growth->arm], metric, &value))
            most = fmax(most, value_to_double(value));
    return most;
}

/* The resident peak less the heap peak also rises when requests that are never touched shrink. But
 * then each rise is smaller than the one before, and the resident peak itself does not rise. */
static void read_unexplained(const struct growth_reader *reader)
{
    struct growth *growth = reader->growth;
    growth->unexplained = arena_alloc(reader->arena, growth->rung_count, sizeof(double));
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        growth->unexplained[rung] = read_most(reader, "heap_unexplained_bytes", rung);
    size_t first = growth->rung_count - 3;
    const double *steps = &growth->steps[first];
    double resident[3];
    double unseen[3];
    for (size_t i = 0; i < 3; i++) {
        double share = reader->request->subject == GROWTH_OF_SITES ? 1 : 1 / steps[i];
        resident[i] = share * read_most(reader, "peak_rss_bytes", first + i);
        unseen[i] = resident[i] - share * read_most(reader, "heap_peak_bytes", first + i);
    }
    double rise = unseen[2] - unseen[1];
    bool speeds_up =
        rise / log(steps[2] / steps[1]) >= (unseen[1] - unseen[0]) / log(steps[1] / steps[0]);
    growth->unexplained_rises =
        rise > NOTABLE_RISE_BYTES && (speeds_up || resident[2] - resident[1] > NOTABLE_RISE_BYTES);
}

static bool read_sites(const struct growth_reader *reader)
{
    struct growth *growth = reader->growth;
    struct part_table table = {0};
    bool ok = true;
    for (size_t rung = 0; ok && rung < growth->rung_count; rung++)
        ok = read_ledgers(reader, rung, &table);
    if (ok)
        read_unexplained(reader);
    growth->parts = arena_alloc(reader->arena, table.keys.count, sizeof *growth->parts);
    for (; ok && growth->part_count < table.keys.count; growth->part_count++)
        growth->parts[growth->part_count] = table.parts[growth->part_count];
    free(table.parts);
    string_map_release(&table.keys);
    return ok;
}

static void rank_lawless(const struct growth *growth, struct growth_part *part)
{
    size_t top = growth->rung_count - 1;
    const double *values = part->values;
    part->size = values[top];
    part->trend = TREND_LEVEL;
    if (values[top] == 0 || values[top] < values[top - 1] * (1 - LEVEL_FRACTION))
        part->trend = TREND_FALLS;
    if (part->hidden_slope > 0 || (values[top] > values[top - 1] &&
                                   values[top - 1] >= values[top - 2] && values[top] > values[0]))
        part->trend = TREND_RISES;
}

static void fit_part(const struct growth *growth, struct growth_part *part)
{
    struct law_rungs rungs = {growth->steps, part->values, growth->rung_count,
                              growth->unit == UNIT_BYTES};
    part->law = law_fit(rungs);
    if (!part->law.term_count || (part->law.error > 0 && law_direction(&part->law) <= 0))
        part->hidden_slope = law_hidden_slope(rungs);
    if (part->hidden_slope > 0)
        part->law = (struct law){0};
    if (!part->law.term_count) {
        rank_lawless(growth, part);
        return;
    }
    int direction = law_direction(&part->law);
    part->trend = direction > 0 ? TREND_RISES : direction < 0 ? TREND_FALLS : TREND_LEVEL;
    part->size = law_predict(&part->law, growth->at).value;
}

static int compare_parts(const void *first, const void *second)
{
    const struct growth_part *left = first;
    const struct growth_part *right = second;
    if (left->site->in_mpi != right->site->in_mpi)
        return left->site->in_mpi ? 1 : -1;
    if (left->trend != right->trend)
        return left->trend < right->trend ? -1 : 1;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    SCOPED_FREE char *left_key = heap_site_key(left->site);
    SCOPED_FREE char *right_key = heap_site_key(right->site);
    return strcmp(left_key, right_key);
}

const char *growth_short_name(const char *name)
{
    const char *end = name + strcspn(name, "<( ");
    const char *inner = name;
    for (const char *found; (found = strstr(inner, "::")) && found < end; inner = found + 2)
        name = inner;
    return name;
}

struct growth growth_measure(const struct dataset *data, size_t arm,
                             const struct growth_request *request, struct arena *arena)
{
    bool of_metric = request->subject == GROWTH_OF_METRIC;
    struct growth growth = {.arm = arm,
                            .over = arena_strdup(arena, request->over->label),
                            .at = request->at,
                            .unit = of_metric ? request->metric->unit : UNIT_BYTES};
    struct growth_reader reader = {data, request, &growth, arena};
    if (!read_rungs(&reader) || !(of_metric ? read_metric(&reader) : read_sites(&reader)))
        return (struct growth){.arm = arm,
                               .gap = growth.gap,
                               .over = growth.over,
                               .at = growth.at,
                               .unit = growth.unit};
    for (size_t i = 0; i < growth.part_count; i++)
        fit_part(&growth, &growth.parts[i]);
    if (!of_metric)
        qsort(growth.parts, growth.part_count, sizeof *growth.parts, compare_parts);
    growth.own = growth_add_parts(&growth, false, request->within, arena);
    growth.mpi = growth_add_parts(&growth, true, request->within, arena);
    return growth;
}
