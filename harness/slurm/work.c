#include "collator/collate.h"
#include "collator/render/render.h"
#include "harness/build/build.h"
#include "harness/process/interrupt.h"
#include "harness/run/run.h"
#include "harness/slurm/client.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>

struct stage_work {
    struct job_table *table;
    const struct site *site;
    const struct job *job;
    FILE *messages;
};

/* Each stage's function returns the job's outcome, and fills `error` unless it is ENDED_COMPLETED.
 * write_report() always fills it, with the status of the verdict. */

static enum job_outcome build_and_test(const struct stage_work *work, struct error *error)
{
    struct build_options options = {
        .run_folder = work->table->folder, .progress = work->messages, .reserves = true};
    struct builds *builds = builds_open(work->table->campaign, options, error);
    bool ok = builds && builds_make(builds, error) &&
              (work->job->stage == STAGE_BUILD || builds_test(builds, error));
    builds_destroy(builds);
    /* OpenMPI's and srun's words for a launch that the job has no room for. */
    if (!ok && (strstr(error->message, "slots") || strstr(error->message, "Unable to create step")))
        error_format_prefix(
            error, "if the job was too small, raise \"cores\" under the site's stage \"%s\"",
            stage_names[work->job->stage]);
    return ok ? ENDED_COMPLETED : ENDED_FAILED;
}

/* Slurm is asked, since it may have granted less than was requested, or been told to grant more. */
static double find_deadline(const struct stage_work *work)
{
    double now = clock_seconds();
    int64_t left = 0;
    struct error error;
    if (!slurm_time_left(&left, &error)) {
        fprintf(work->messages, "warning: going by the time that was requested: %s\n",
                error.message);
        struct slurm_request request;
        bool known = slurm_request_for_cell(work->site, work->table->campaign, work->job->cell,
                                            &request, &error);
        left = known && request.seconds ? request.seconds : SLURM_UNLIMITED;
    }
    if (left == SLURM_UNLIMITED)
        return 0;
    return now + (double)left - slurm_request_time_margin(work->site, (double)left);
}

static enum job_outcome measure_cell(const struct stage_work *work, struct error *error)
{
    struct run_options options = {
        .campaign = work->table->campaign,
        .folder = work->table->folder,
        .site = work->site,
        .cell = work->job->cell->name,
        .prebuilt = true,
        .deadline = find_deadline(work),
        .messages = work->messages,
    };
    struct run_outcome outcome = {0};
    if (!run_campaign(&options, &outcome, error))
        return ENDED_FAILED;
    if (outcome.end == RUN_INTERRUPTED)
        return ENDED_INTERRUPTED;
    if (outcome.given_up) {
        error_format(error, STATUS_INCOMPLETE, "it gave up its cell; its log says why");
        return ENDED_FAILED;
    }
    if (outcome.failed) {
        error_format(error, STATUS_INCOMPLETE, "%zu of its %zu launches failed", outcome.failed,
                     outcome.launches);
        return ENDED_FAILED;
    }
    if (outcome.end == RUN_FINISHED)
        return ENDED_COMPLETED;
    error_format(error, STATUS_INCOMPLETE, "stopped between reps, before its time limit");
    return ENDED_OUT_OF_TIME;
}

static bool write_rendering(const struct job_table *table, const struct report *report,
                            const char *format, const char *name, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    return render_report(report, &(struct render_options){.format = format}, &text, error) &&
           job_table_write_file(table, name, buffer_text(&text), 0, error);
}

/* Adds the messages of failed jobs to the report, to explain why reps are missing. */
static void add_causes(struct job_table *table, struct report *report)
{
    for (size_t i = 0; !report->complete && i < table->count; i++) {
        struct job *job = &table->jobs[i];
        if (job->stage == STAGE_REPORT || job != job_table_latest(table, job->stage, job->cell))
            continue;
        job_table_read_end(table, job);
        if (job->end.status != STATUS_OK && job->end.message)
            report_add_finding(report, FINDING_INCOMPLETE, "job", "job %s: %s",
                               job_stem(table->campaign, job).text, job->end.message);
    }
}

static enum job_outcome write_report(const struct stage_work *work, struct error *error)
{
    struct collate_options options = {.folder = work->table->folder,
                                      .scratch = work->site->scratch};
    if (!options.scratch)
        options.scratch = folder_temporary();
    struct report *report = collate_folder(&options, error);
    if (!report)
        return ENDED_FAILED;
    add_causes(work->table, report);
    bool ok = write_rendering(work->table, report, "text", REPORT_TEXT_FILE, error) &&
              write_rendering(work->table, report, "html", REPORT_HTML_FILE, error) &&
              job_table_write_json(work->table, REPORT_VERDICT_FILE, report_verdict(report), error);
    if (ok && report->status == STATUS_OK)
        *error = (struct error){STATUS_OK, ""};
    else if (ok)
        error_format(error, report->status, "%s; see " REPORT_TEXT_FILE,
                     report->status == STATUS_FAILED ? "an assertion failed"
                                                     : "the results are incomplete");
    report_destroy(report);
    return ok ? ENDED_COMPLETED : ENDED_FAILED;
}

static enum job_outcome do_stage(struct job_table *table, const struct job *job, FILE *messages,
                                 struct error *error)
{
    static enum job_outcome (*const stages[STAGE_COUNT])(const struct stage_work *,
                                                         struct error *) = {
        [STAGE_BUILD] = build_and_test,
        [STAGE_GATES] = build_and_test,
        [STAGE_CELL] = measure_cell,
        [STAGE_REPORT] = write_report,
    };
    SCOPED_FREE char *path =
        path_join(table->folder, job_submission_path(job->submission, "site.yaml").text);
    struct site *site = site_load(path, error);
    struct stage_work work = {table, site, job, messages};
    enum job_outcome outcome = site ? stages[job->stage](&work, error) : ENDED_FAILED;
    site_destroy(site);
    return outcome;
}

static bool run_and_record(struct job_table *table, struct job *job, FILE *messages,
                           struct error *error)
{
    job->end.outcome = ENDED_UNKNOWN;
    if (!job_table_write_end(table, job, error))
        return false;
    /* Signals are blocked until the end file is written, so that a job that Slurm stops writes one.
     */
    sigset_t previous;
    interrupt_hold(&previous);
    enum job_outcome outcome = do_stage(table, job, messages, error);
    if (outcome == ENDED_INTERRUPTED || (outcome == ENDED_FAILED && interrupt_pending())) {
        outcome = ENDED_INTERRUPTED;
        error_format(error, STATUS_INCOMPLETE, "stopped by a signal");
    }
    if (outcome == ENDED_COMPLETED && job->stage != STAGE_REPORT)
        *error = (struct error){STATUS_OK, ""};
    job->end = (struct job_end){outcome, error->status, error->message};
    bool ok = job_table_write_end(table, job, error) && job->end.status == STATUS_OK;
    interrupt_clear();
    interrupt_release(&previous);
    return ok;
}

bool job_work_run(const struct job_work_options *options, struct error *error)
{
    SCOPED(job_table_release) struct job_table table = {0};
    if (!job_table_open_run(&table, options->folder, error))
        return false;
    table.folder = table.run->path; /* absolute */
    struct job job = {.submission = options->submission, .stage = options->stage};
    if (options->cell && !(job.cell = campaign_find_cell(table.campaign, options->cell)))
        return error_set(error, STATUS_BAD_INPUT, "%s: its campaign has no cell \"%s\"",
                         options->folder, options->cell);
    return run_and_record(&table, &job, options->messages, error);
}
