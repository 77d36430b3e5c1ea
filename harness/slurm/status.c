#include "harness/slurm/slurm.h"
#include "schemas/util/json.h"

#include <inttypes.h>
#include <string.h>

struct status_row {
    enum stage stage;
    const struct campaign_cell *cell;
    const struct cell_progress *progress; /* a cell's */
    const struct job *job;                /* NULL for a cell that never had one */
};

/* Rows are numbered build, gates, the cells, report. False for a stage that never had a job. */
static bool find_row(const struct run_status *status, size_t number, struct status_row *row)
{
    const struct campaign *campaign = status->job_table->campaign;
    *row = (struct status_row){.stage = number < STAGE_CELL ? (enum stage)number : STAGE_REPORT};
    if (number >= STAGE_CELL && number - STAGE_CELL < campaign->cell_count) {
        row->stage = STAGE_CELL;
        row->cell = &campaign->cells[number - STAGE_CELL];
        row->progress = &status->cells[number - STAGE_CELL];
    }
    row->job = job_table_latest(status->job_table, row->stage, row->cell);
    return row->cell || row->job;
}

static size_t row_count(const struct run_status *status)
{
    return status->job_table->campaign->cell_count + STAGE_COUNT - 1;
}

/* A cell with all its records is complete, whatever the state of its ended job. */
static struct job_state row_state(const struct status_row *row)
{
    if (row->job && job_state_active(row->job->state))
        return row->job->state;
    if (row->progress && row->progress->complete)
        return (struct job_state){JOB_SUCCEEDED, "completed"};
    if (!row->job)
        return (struct job_state){JOB_UNKNOWN, "not submitted"};
    if (row->progress && row->job->state.phase == JOB_SUCCEEDED)
        return (struct job_state){JOB_FAILED, "incomplete"};
    return row->job->state;
}

static const char *row_note(const struct status_row *row)
{
    const struct job *job = row->job;
    struct job_state state = row_state(row);
    if (!job || (row->cell && state.phase == JOB_SUCCEEDED))
        return NULL;
    if (job_state_active(state))
        return job->reason;
    if (job->end.outcome != ENDED_UNKNOWN && job->end.message)
        return *job->end.message ? job->end.message : NULL;
    if (state.phase == JOB_UNKNOWN && job->forgotten)
        return "it left the queue, and nothing says how";
    return job->reason;
}

static size_t count_complete(const struct run_status *status)
{
    size_t count = 0;
    for (size_t i = 0; i < status->job_table->campaign->cell_count; i++)
        count += status->cells[i].complete;
    return count;
}

static void add_row(const struct status_row *row, struct table *table)
{
    struct job_state state = row_state(row);
    const char *note = row_note(row);
    table_add_text(table, stage_names[row->stage]);
    table_add_text(table, row->cell ? row->cell->name : NULL);
    table_add_text(table, state.label);
    if (state.phase == JOB_SUCCEEDED || state.phase == JOB_FAILED)
        table_set_tone(table, state.phase == JOB_FAILED ? TONE_BAD : TONE_GOOD);
    if (row->progress)
        table_add_format(table, "%d/%d", row->progress->done, row->progress->planned);
    else
        table_add_text(table, NULL);
    if (row->job && row->job->id)
        table_add_format(table, "%" PRId64, row->job->id);
    else
        table_add_text(table, NULL);
    table_add_format(table, "%.*s", note ? (int)strcspn(note, "\n") : 0, note ? note : "");
}

static void add_summary(const struct run_status *status, struct table *table)
{
    const struct job_table *job_table = status->job_table;
    size_t complete = count_complete(status);
    size_t active = job_table_active_count(job_table);
    table_set_title(table, "%s: %zu of %zu cells complete", job_table->campaign->name, complete,
                    job_table->campaign->cell_count);
    if (status->answered && !active && complete < job_table->campaign->cell_count)
        table_add_note(table, "Nothing is queued. Submitting again runs only what is missing.");
    if (job_table->count)
        table_add_note(table, "Scripts and logs are in %s/slurm.", job_table->folder);
}

void run_status_to_table(const struct run_status *status, struct table *table)
{
    table_add_column(table, "stage", ALIGN_LEFT);
    table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "state", ALIGN_LEFT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    table_add_column(table, "job", ALIGN_RIGHT);
    table_add_column(table, "note", ALIGN_LEFT);
    struct status_row row;
    for (size_t i = 0; i < row_count(status); i++)
        if (find_row(status, i, &row))
            add_row(&row, table);
    add_summary(status, table);
}

static json_t *row_to_json(const struct campaign *campaign, const struct status_row *row)
{
    bool submitted = row->job && row->job->id;
    json_t *entry = row->cell ? json_pack("{s:s, s:i, s:i}", "cell", row->cell->name, "reps",
                                          row->progress->done, "planned", row->progress->planned)
                              : json_pack("{s:s}", "stage", stage_names[row->stage]);
    json_t *rest = json_pack("{s:s, s:o, s:o, s:s?}", "state", row_state(row).label, "job",
                             submitted ? json_integer(row->job->id) : json_null(), "note",
                             json_text_or_null(row_note(row)), "log",
                             submitted ? job_path(campaign, row->job, ".log").text : NULL);
    json_object_update_new(entry, rest);
    return entry;
}

json_t *run_status_to_json(const struct run_status *status)
{
    const struct job_table *job_table = status->job_table;
    json_t *active =
        status->answered ? json_boolean(job_table_active_count(job_table)) : json_null();
    json_t *document = json_pack("{s:s, s:s, s:b, s:o, s:[], s:[]}", "schema", STATUS_SCHEMA,
                                 "campaign", job_table->campaign->name, "complete",
                                 count_complete(status) == job_table->campaign->cell_count,
                                 "active", active, "stages", "cells");
    struct status_row row;
    for (size_t i = 0; i < row_count(status); i++) {
        if (!find_row(status, i, &row))
            continue;
        json_t *list = json_object_get(document, row.cell ? "cells" : "stages");
        json_array_append_new(list, row_to_json(job_table->campaign, &row));
    }
    return document;
}
