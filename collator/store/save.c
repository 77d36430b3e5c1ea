/* What was concluded from a run, kept beside its launches. */
#include "collator/compare/compare.h"
#include "collator/data/report.h"
#include "collator/store/rows.h"

#include <stdlib.h>

static void save_comparisons(struct store *store, struct sql_value run, const struct report *report)
{
    const struct dataset *data = report->data;
    SQL_RUN(store, "DELETE FROM stored_comparison WHERE run_id = ?", run);
    for (size_t i = 0; i < report->comparisons->count; i++) {
        const struct comparison *item = &report->comparisons->items[i];
        SQL_RUN(store,
                "INSERT INTO stored_comparison"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                run, sql_text(data->cells[item->cell].name),
                sql_text(data->arms[item->baseline].name), sql_text(data->arms[item->arm].name),
                sql_text(item->metric_name), sql_size(item->pairs), sql_size(item->lower),
                sql_size(item->higher), sql_real(item->ratio), sql_real(item->low),
                sql_real(item->high), sql_text(comparison_test_name(item->test)), sql_real(item->p),
                sql_real(item->p_adjusted), sql_text(verdict_name(item->verdict)),
                sql_text(item->reason));
    }
}

static void save_checks(struct store *store, struct sql_value run, const struct report *report)
{
    SQL_RUN(store, "DELETE FROM stored_assertion WHERE run_id = ?", run);
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        SQL_RUN(store, "INSERT INTO stored_assertion VALUES (?, ?, ?, ?, ?, ?, ?)", run,
                sql_text(result->name), sql_text(result->kind), sql_text(result->statement),
                sql_text(assertion_outcome_name(result->outcome)), sql_text(result->detail),
                sql_text(result->waiver));
    }
    SQL_RUN(store, "DELETE FROM stored_finding WHERE run_id = ?", run);
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        SQL_RUN(store, "INSERT INTO stored_finding VALUES (?, ?, ?, ?)", run,
                sql_text(finding_kind_name(finding->kind)), sql_text(finding->topic),
                sql_text(finding->message));
    }
}

bool store_save_report(struct store *store, const struct report *report, json_t *verdict,
                       struct error *error)
{
    char *text = json_dumps(verdict, JSON_COMPACT);
    json_decref(verdict);
    store_begin(store);
    struct sql_value run = sql_int(run_rows_find(store, report->data->run));
    /* The verdict holds all the rest, so while it stays the same no byte of the file changes. */
    SQL_RUN(store,
            "UPDATE stored_run SET status = ?, complete = ?, verdict = ?3"
            " WHERE id = ? AND verdict IS NOT ?3",
            sql_int(report->status), sql_int(report->complete), sql_text(text), run);
    free(text);
    if (sqlite3_changes(store->database) > 0) {
        save_comparisons(store, run, report);
        save_checks(store, run, report);
    }
    return store_end(store, true, error);
}
