/* Stores what does not come from a run folder: imported samples, and the conclusions of a report.
 */
#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/store/sql.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* An imported sample is stored as a counted launch. It has only values, config, source and commit.
 */

static void import_launch(struct run_rows *rows, const struct dataset *data,
                          const struct dataset_launch *launch, int64_t ordinal)
{
    SCOPED_FREE struct metric *metrics = xcalloc(launch->value_count, sizeof *metrics);
    dataset_launch_metrics(data, launch, metrics);
    SCOPED_FREE char *config =
        launch->config_count ? run_rows_settings_text(launch->config, launch->config_count) : NULL;
    struct record record = {.allocation = launch->allocation,
                            .rep = launch->rep,
                            .status = LAUNCH_OK,
                            .commit = launch->commit,
                            .config = config,
                            .metrics = {.items = metrics, .count = launch->value_count}};
    /* Many samples come from one file, so their ordinal serves as the fingerprint. */
    struct launch_row row = {launch->source, ordinal, launch->cell, launch->arm, STANDING_COUNTED};
    run_rows_add_launch(rows, row, &record);
}

static void import_run(struct store *store, const struct dataset *data, const char *origin)
{
    struct run_rows rows = run_rows_open(store, data, EVENARM_VERSION, origin, NULL);
    for (size_t i = 0; i < data->metric_count; i++)
        run_rows_add_metric(&rows, data->metrics[i].name, data->metrics[i].reduction);

    int64_t ordinal = 0;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t i = 0; i < data->cells[cell].rep_count; i++) {
            const struct dataset_rep *rep = &data->cells[cell].reps[i];
            for (size_t arm = 0; arm < data->arm_count; arm++)
                if (rep->launches[arm])
                    import_launch(&rows, data, rep->launches[arm], ordinal++);
        }
    }
    run_rows_close(&rows);
}

/* Keeps the run's row, and with it the date that orders the history. */
static void delete_samples(struct store *store, int64_t run)
{
    SQL_RUN(store,
            "DELETE FROM stored_value WHERE launch_id IN"
            " (SELECT id FROM stored_launch WHERE run_id = ?)",
            sql_int(run));
    SQL_RUN(store, "DELETE FROM stored_launch WHERE run_id = ?", sql_int(run));
    SQL_RUN(store, "DELETE FROM stored_metric WHERE run_id = ?", sql_int(run));
    SQL_RUN(store, "DELETE FROM stored_arm WHERE run_id = ?", sql_int(run));
    SQL_RUN(store, "DELETE FROM stored_cell WHERE run_id = ?", sql_int(run));
}

static void restore_run(struct store *store, int64_t run, const struct dataset *data,
                        const char *origin)
{
    struct error ignored; /* the store keeps its failure */
    struct dataset *stored = store_load(store, data->run, &ignored);
    if (stored && strcmp(dataset_checksum(stored).text, dataset_checksum(data).text) != 0) {
        struct dataset dated = *data;
        dated.started = stored->started;
        delete_samples(store, run);
        import_run(store, &dated, origin);
    }
    dataset_destroy(stored);
}

bool store_import(struct store *store, const struct dataset *data, const char *origin,
                  struct error *error)
{
    store_begin(store);
    int64_t run = run_rows_find(store, data->run);
    if (run)
        restore_run(store, run, data, origin);
    else
        import_run(store, data, origin);
    return store_end(store, true, error);
}

/* What was concluded from a run, kept beside its launches. */

static const struct sql_table comparison_table = {
    "SELECT * FROM stored_comparison WHERE run_id = ? ORDER BY rowid",
    "DELETE FROM stored_comparison WHERE run_id = ?",
    "INSERT INTO stored_comparison VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};

static void put_comparisons(struct sql_rows *rows, int64_t run, const void *source)
{
    const struct report *report = source;
    const struct dataset *data = report->data;
    for (size_t i = 0; i < report->comparisons->count; i++) {
        const struct comparison *item = &report->comparisons->items[i];
        SQL_ROWS_PUT(rows, sql_int(run), sql_text(data->cells[item->cell].name),
                     sql_text(data->arms[item->baseline].name),
                     sql_text(data->arms[item->arm].name), sql_text(item->metric_name),
                     sql_size(item->pairs), sql_size(item->lower), sql_size(item->higher),
                     sql_real(item->ratio), sql_real(item->low), sql_real(item->high),
                     sql_text(comparison_test_name(item->test)), sql_real(item->p),
                     sql_real(item->p_adjusted), sql_text(verdict_name(item->verdict)),
                     sql_text(item->reason));
    }
}

static const struct sql_table assertion_table = {
    "SELECT * FROM stored_assertion WHERE run_id = ? ORDER BY rowid",
    "DELETE FROM stored_assertion WHERE run_id = ?",
    "INSERT INTO stored_assertion VALUES (?, ?, ?, ?, ?, ?, ?)"};

static void put_assertions(struct sql_rows *rows, int64_t run, const void *source)
{
    const struct report *report = source;
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        SQL_ROWS_PUT(rows, sql_int(run), sql_text(result->name), sql_text(result->kind),
                     sql_text(result->statement), sql_text(assertion_outcome_name(result->outcome)),
                     sql_text(result->detail), sql_text(result->waiver));
    }
}

static const struct sql_table finding_table = {
    "SELECT * FROM stored_finding WHERE run_id = ? ORDER BY rowid",
    "DELETE FROM stored_finding WHERE run_id = ?",
    "INSERT INTO stored_finding VALUES (?, ?, ?, ?)"};

static void put_findings(struct sql_rows *rows, int64_t run, const void *source)
{
    const struct report *report = source;
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        SQL_ROWS_PUT(rows, sql_int(run), sql_text(finding_kind_name(finding->kind)),
                     sql_text(finding->topic), sql_text(finding->message));
    }
}

bool store_save_report(struct store *store, const struct report *report, json_t *verdict,
                       struct error *error)
{
    char *text = json_dumps(verdict, JSON_COMPACT);
    json_decref(verdict);
    store_begin(store);
    int64_t run = run_rows_find(store, report->data->run);
    SQL_RUN(store,
            "UPDATE stored_run SET status = ?, complete = ?, verdict = ?"
            " WHERE id = ? AND (status, complete, verdict) IS NOT (?1, ?2, ?3)",
            sql_int(report->status), sql_int(report->complete), sql_text(text), sql_int(run));
    free(text);
    sql_rows_set(store, &comparison_table, run, put_comparisons, report);
    sql_rows_set(store, &assertion_table, run, put_assertions, report);
    sql_rows_set(store, &finding_table, run, put_findings, report);
    return store_end(store, true, error);
}
