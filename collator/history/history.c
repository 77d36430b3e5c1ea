#include "collator/history/history.h"

#include "collator/stats/steps.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"
#include "schemas/util/sort.h"
#include "schemas/util/string_map.h"

#include <math.h>
#include <string.h>

enum column {
    COLUMN_CAMPAIGN,
    COLUMN_CELL,
    COLUMN_ARM,
    COLUMN_RUN,
    COLUMN_STARTED,
    COLUMN_COMMIT,
    COLUMN_MEDIAN,
    COLUMN_HARDWARE,
    COLUMN_SOFTWARE,
    COLUMN_HOST,
};

/* A series' machine is that of the first allocation with a counted launch in its cell. Its parts
 * are joined by commas, and unknown ones are left out. */
static const char read_points[] =
    "SELECT m.campaign, m.cell, m.arm, m.run, substr(replace(m.started, 'T', ' '), 1, 19),"
    " m.git_commit, m.median,"
    " substr(coalesce(', ' || json_extract(a.document, '$.machine.cpu'), '')"
    "  || coalesce(', ' || json_extract(a.document, '$.machine.architecture'), '')"
    "  || coalesce(', ' || json_extract(a.document, '$.machine.hardware_threads')"
    "   || ' hardware threads', ''), 3),"
    " substr(coalesce(', ' || json_extract(a.document, '$.machine.system'), '')"
    "  || coalesce(', kernel ' || json_extract(a.document, '$.machine.kernel'), '')"
    "  || coalesce(', governor ' || json_extract(a.document, '$.machine.governor'), '')"
    "  || coalesce(', boost ' || json_extract(a.document, '$.machine.boost'), '')"
    "  || coalesce(', ' || json_extract(a.document, '$.machine.mpi'), ''), 3),"
    " json_extract(a.document, '$.machine.host')"
    " FROM medians m"
    " JOIN stored_run r ON r.run = m.run"
    " JOIN stored_cell c ON c.run_id = r.id AND c.name = m.cell"
    " LEFT JOIN (SELECT run_id, cell, min(allocation) AS allocation FROM stored_launch"
    "  WHERE standing = 'counted' GROUP BY run_id, cell) l ON l.run_id = r.id AND l.cell = c.cell"
    " LEFT JOIN stored_allocation a ON a.run_id = r.id AND a.allocation = l.allocation"
    " WHERE m.metric = ?2 AND (?1 IS NULL OR m.campaign = ?1) AND (?3 IS NULL OR m.cell = ?3)"
    "  AND (?4 IS NULL OR m.arm = ?4)"
    " ORDER BY m.campaign, m.cell, m.arm, m.started, m.run";

/* Hosted CI and clusters give most runs a host of their own, so there a new host means nothing. */
static void forget_passing_hosts(struct history_series *series)
{
    SCOPED(string_map_release) struct string_map hosts = {0};
    for (size_t i = 0; i < series->count; i++)
        string_map_add(&hosts, series->points[i].host);
    for (size_t i = 0; hosts.count > 2 && 3 * hosts.count > series->count && i < series->count; i++)
        series->points[i].host = "";
}

/* NULL if the two runs had the same machine. */
static const char *describe_change(const struct history_point *from, const struct history_point *to,
                                   struct arena *arena)
{
    const char *const pairs[][2] = {
        {from->hardware, to->hardware}, {from->host, to->host}, {from->software, to->software}};
    for (size_t i = 0; i < 3; i++)
        if (strcmp(pairs[i][0], pairs[i][1]) != 0)
            return arena_printf(arena, "from %s to %s", *pairs[i][0] ? pairs[i][0] : "unknown",
                                *pairs[i][1] ? pairs[i][1] : "unknown");
    return NULL;
}

/* Marks the steps among the runs on one kind of hardware. Each kind gets its share of alpha. */
static void mark_steps(struct history_series *series, const char *hardware, struct arena *arena)
{
    SCOPED_FREE size_t *indices = xcalloc(series->count, sizeof *indices);
    SCOPED_FREE double *values = xcalloc(series->count, sizeof *values);
    SCOPED_FREE bool *starts = xcalloc(series->count, sizeof *starts);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        if (strcmp(series->points[i].hardware, hardware) == 0) {
            indices[count] = i;
            values[count++] = series->points[i].median;
        }
    }
    steps_find(values, count, HISTORY_ALPHA * (double)count / (double)series->count, starts);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !starts[end])
            end++;
        double level = sort_median(values + first, end - first);
        for (size_t i = first; i < end; i++)
            series->points[indices[i]].level = level;
        struct history_point *point = &series->points[indices[first]];
        const struct history_point *before = first ? &series->points[indices[first - 1]] : NULL;
        if (before && before->level != level && !describe_change(before, point, arena)) {
            point->before_step = before;
            point->ratio = before->level != 0 ? level / before->level : NAN;
        }
    }
}

void history_mark(struct history_series *series, struct arena *arena)
{
    forget_passing_hosts(series);
    SCOPED(string_map_release) struct string_map kinds = {0};
    for (size_t i = 0; i < series->count; i++) {
        struct history_point *point = &series->points[i];
        point->machine_change = i ? describe_change(point - 1, point, arena) : NULL;
        string_map_add(&kinds, point->hardware);
    }
    for (size_t i = 0; i < kinds.count; i++)
        mark_steps(series, kinds.texts[i], arena);
}

static const char *text_at(struct history *history, const json_t *row, enum column column)
{
    const char *text = json_string_value(json_array_get(row, column));
    return arena_strdup(&history->arena, text ? text : "");
}

static void read_series(struct history *history, const json_t *rows)
{
    size_t count = json_array_size(rows);
    struct history_point *points = arena_alloc(&history->arena, count, sizeof *points);
    history->series = arena_alloc(&history->arena, count, sizeof *history->series);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        bool continues = i > 0;
        for (size_t key = COLUMN_CAMPAIGN; continues && key <= COLUMN_ARM; key++)
            continues = json_equal(json_array_get(row, key),
                                   json_array_get(json_array_get(rows, i - 1), key));
        if (!continues)
            history->series[history->count++] =
                (struct history_series){.campaign = text_at(history, row, COLUMN_CAMPAIGN),
                                        .cell = text_at(history, row, COLUMN_CELL),
                                        .arm = text_at(history, row, COLUMN_ARM),
                                        .points = &points[i]};
        history->series[history->count - 1].count++;
        points[i] =
            (struct history_point){.run = text_at(history, row, COLUMN_RUN),
                                   .started = text_at(history, row, COLUMN_STARTED),
                                   .commit = text_at(history, row, COLUMN_COMMIT),
                                   .hardware = text_at(history, row, COLUMN_HARDWARE),
                                   .software = text_at(history, row, COLUMN_SOFTWARE),
                                   .host = text_at(history, row, COLUMN_HOST),
                                   .median = json_number_value(json_array_get(row, COLUMN_MEDIAN))};
    }
}

static bool advise_steps(struct history *history, const struct history_series *series,
                         struct store *store, double seconds, struct error *error)
{
    for (size_t i = 0; i < series->count; i++) {
        struct history_point *point = &series->points[i];
        if (!point->before_step)
            continue;
        struct query query = {.sql = "SELECT campaign_text, origin FROM stored_run WHERE run = ?1",
                              .parameters = &point->run,
                              .parameter_count = 1,
                              .seconds = seconds};
        json_auto_t *answer = store_query(store, &query, error);
        if (!answer)
            return false;
        const json_t *row = json_array_get(json_object_get(answer, "rows"), 0);
        const char *text = json_string_value(json_array_get(row, 0));
        const char *folder = json_string_value(json_array_get(row, 1));
        struct error unreadable;
        struct campaign *campaign =
            text && folder ? campaign_parse(text, strlen(text), "", folder, &unreadable) : NULL;
        point->outcome = outcome_of_change(campaign_better(campaign, history->metric),
                                           point->level < point->before_step->level);
        history_advise(history, series, point, campaign);
        campaign_destroy(campaign);
    }
    return true;
}

bool history_read(struct history *history, struct store *store,
                  const char *const filter[HISTORY_KEYS], double seconds, struct error *error)
{
    struct query query = {.sql = read_points,
                          .parameters = filter,
                          .parameter_count = HISTORY_KEYS,
                          .seconds = seconds};
    json_auto_t *answer = store_query(store, &query, error);
    if (!answer)
        return false;
    history->metric = arena_strdup(&history->arena, filter[HISTORY_METRIC]);
    read_series(history, json_object_get(answer, "rows"));
    for (size_t i = 0; i < history->count; i++) {
        history_mark(&history->series[i], &history->arena);
        if (!advise_steps(history, &history->series[i], store, seconds, error))
            return false;
    }
    return true;
}

void history_release(struct history *history)
{
    arena_release(&history->arena);
}
