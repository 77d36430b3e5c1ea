#include "harness/slurm/slurm.h"

#include <inttypes.h>

static bool in_queue(const struct job *job)
{
    return job && job_state_active(job->state);
}

static void add_job(struct job_table *table, struct job job, uint32_t token)
{
    struct job_text name = job_name(table->campaign, &job, token);
    job.name = name.text;
    job_table_add(table, &job);
}

static void add_prerequisite(struct job_table *table, struct job job, uint32_t token,
                             struct chain *chain)
{
    if (!in_queue(job_table_latest(table, job.stage, NULL)))
        add_job(table, job, token);
    chain->prerequisites[chain->prerequisite_count++] =
        (size_t)(job_table_latest(table, job.stage, NULL) - table->jobs);
}

static bool cell_is_missing(const struct job_table *table, struct chain_needs needs, size_t cell)
{
    return !needs.cells[cell].complete &&
           !in_queue(job_table_latest(table, STAGE_CELL, &table->campaign->cells[cell]));
}

/* The report is current if it comes after every other job, and is queued or has completed. */
static bool report_is_current(const struct job_table *table)
{
    const struct job *report = job_table_latest(table, STAGE_REPORT, NULL);
    return report && report == &table->jobs[table->count - 1] &&
           (in_queue(report) || report->end.outcome == ENDED_COMPLETED);
}

void chain_plan(struct job_table *table, struct chain_needs needs, uint32_t token,
                struct chain *chain)
{
    const struct campaign *campaign = table->campaign;
    int submission = table->submissions + 1;
    *chain = (struct chain){.first = table->count};
    bool measuring = false;
    for (size_t i = 0; i < campaign->cell_count; i++)
        measuring |= cell_is_missing(table, needs, i);

    /* The gates job builds whatever the cache has lost, so a finished build is not queued again. */
    const struct job *built = job_table_latest(table, STAGE_BUILD, NULL);
    bool build = needs.build && !(needs.gates && built && built->state.phase == JOB_SUCCEEDED);
    struct job job = {.submission = submission, .stage = STAGE_BUILD};
    if (measuring && build)
        add_prerequisite(table, job, token, chain);
    job.stage = STAGE_GATES;
    if (measuring && needs.gates)
        add_prerequisite(table, job, token, chain);
    for (size_t i = 0; i < campaign->cell_count; i++) {
        job = (struct job){
            .submission = submission, .stage = STAGE_CELL, .cell = &campaign->cells[i]};
        if (cell_is_missing(table, needs, i))
            add_job(table, job, token);
    }
    job = (struct job){.submission = submission, .stage = STAGE_REPORT};
    if (needs.report || !report_is_current(table))
        add_job(table, job, token);
}

static void wait_for(struct buffer *dependency, const char *kind, const struct job *job)
{
    if (in_queue(job))
        buffer_printf(dependency, "%s:%" PRId64, dependency->length ? "" : kind, job->id);
}

const struct job *chain_dependency(const struct job_table *table, const struct chain *chain,
                                   size_t index, struct buffer *dependency)
{
    enum stage stage = table->jobs[index].stage;
    if (stage == STAGE_REPORT) {
        /* An earlier report is among them, so that two never write at once. */
        for (size_t i = 0; i < index; i++)
            wait_for(dependency, "afterany", &table->jobs[i]);
        return NULL;
    }
    for (size_t i = 0; i < chain->prerequisite_count; i++) {
        const struct job *before = &table->jobs[chain->prerequisites[i]];
        if (before->stage >= stage)
            continue;
        if (!in_queue(before) && before->state.phase != JOB_SUCCEEDED)
            return before;
        wait_for(dependency, "afterok", before);
    }
    return NULL;
}
