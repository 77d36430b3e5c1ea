#include "harness/build/build.h"
#include "harness/run/run.h"
#include "harness/slurm/client.h"
#include "harness/slurm/script.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/random.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

struct submission {
    const struct submit_options *options;
    bool dry;
    char *program;
    char *path;             /* of the folder; absolute */
    struct run_folder *run; /* NULL until it exists */
    bool edited;            /* the campaign's text is not the one that was frozen */
    int lock;
    struct builds *builds;
    struct job_table job_table;
    struct chain chain;
};

static void submission_release(struct submission *submission)
{
    job_table_release(&submission->job_table);
    builds_destroy(submission->builds);
    run_folder_destroy(submission->run);
    if (submission->lock >= 0)
        close(submission->lock);
    free(submission->path);
    free(submission->program);
}

static bool find_paths(struct submission *submission, struct error *error)
{
    const char *folder = submission->options->folder;
    submission->program = install_program(error);
    if (!submission->program)
        return false;
    submission->path = realpath(folder, NULL);
    if (!submission->path) {
        SCOPED_FREE char *here = getcwd(NULL, 0);
        submission->path = here ? path_join(here, folder) : NULL;
    }
    if (!submission->path)
        return error_errno(error, STATUS_INCOMPLETE, "cannot find the absolute path of %s", folder);
    return script_check_folder(submission->path, error);
}

static bool open_earlier_run(struct submission *submission, struct error *error)
{
    const struct campaign *campaign = submission->options->campaign;
    SCOPED_FREE char *mark = path_join(submission->path, "run.json");
    if (!file_exists(mark))
        return true;
    submission->run = run_folder_open(submission->path, error);
    if (!submission->run)
        return false;
    submission->edited = strcmp(submission->run->campaign->text, campaign->text) != 0;
    return campaign_check_same_launches(submission->run->campaign, campaign, error);
}

static bool ask_cluster(const struct submit_options *options, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct job_listing queue = {0};
    if (!slurm_list_queue(&arena, &queue, error))
        return error_prefix(error, "nothing is submitted");
    if (options->no_precheck)
        return true;
    /* If Slurm enforces the cap, it refuses even `sbatch --test-only` while the queue is full. */
    int cap = options->site->max_queued_jobs;
    return (cap && queue.active_count >= (size_t)cap) ||
           precheck_cluster(options->site, options->campaign, error);
}

static bool create_run(struct submission *submission, struct error *error)
{
    run_folder_destroy(submission->run);
    submission->run = run_folder_create(submission->path, submission->options->campaign, error);
    if (!submission->run)
        return false;
    struct arena *arena = &submission->run->arena;
    const char *folder = arena_printf(arena, "%s/slurm", submission->path);
    const char *lock = arena_printf(arena, "%s/slurm/lock", submission->path);
    if (!folder_make(folder, error))
        return false;
    submission->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (submission->lock < 0)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot open", lock);
    /* Any other failure is a file system without locks, on which we go ahead. */
    if (flock(submission->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: another 'evenarm submit' is still queueing its jobs",
                         submission->path);
    return true;
}

static bool is_ending(struct job_state state)
{
    return state.phase == JOB_ENDING;
}

/* A report is stale if the campaign was edited, or if it found reps missing, which `evenarm run`
 * may have measured since. */
static bool report_is_stale(const struct submission *submission)
{
    const struct job *report = job_table_latest(&submission->job_table, STAGE_REPORT, NULL);
    return submission->edited ||
           (report && !job_state_active(report->state) && report->end.status == STATUS_INCOMPLETE);
}

static bool plan_jobs(struct submission *submission, struct error *error)
{
    const struct campaign *campaign = submission->options->campaign;
    struct build_options where = {.run_folder = submission->dry ? NULL : submission->path};
    submission->builds = builds_open(campaign, where, error);
    if (!submission->builds ||
        !job_table_open(&submission->job_table, submission->path, campaign, error))
        return false;
    /* Wait for jobs that are ending: their missing reps are known only once they have ended. */
    if (!poll_until_none(&submission->job_table, is_ending, error))
        return false;
    SCOPED_FREE struct cell_progress *cells =
        poll_cells(&submission->job_table, submission->run, error);
    if (!cells)
        return false;
    struct error unready;
    bool ready = builds_check(submission->builds, &unready);
    struct chain_needs needs = {
        .build = !ready && campaign_has_builds(campaign),
        .gates = !ready && campaign_has_gates(campaign),
        .report = report_is_stale(submission),
        .cells = cells,
    };
    uint64_t seed = random_mix((uint64_t)time(NULL) << 24U ^ (uint64_t)getpid());
    uint32_t token = (uint32_t)random_mix(seed ^ (uint64_t)(clock_seconds() * 1e9));
    chain_plan(&submission->job_table, needs, token, &submission->chain);
    return true;
}

static bool describe_cell(const struct submission *submission, const struct campaign_cell *cell,
                          struct buffer *commands, struct error *error)
{
    const struct submit_options *options = submission->options;
    struct run_options run = {
        .campaign = options->campaign,
        .folder = submission->path,
        .site = options->site,
        .cell = cell->name,
        .prebuilt = true,
        .messages = options->messages,
    };
    SCOPED_FREE char *text = NULL;
    size_t length = 0;
    FILE *stream = alloc_check(open_memstream(&text, &length));
    bool ok = run_print_commands(&run, stream, error);
    fclose(stream);
    buffer_add(commands, alloc_check(text), length);
    return ok;
}

/* The job's script, for the caller to free; NULL on failure. */
static char *make_script(const struct submission *submission, const struct job *job,
                         struct error *error)
{
    struct script_context context = {
        .site = submission->options->site,
        .campaign = submission->options->campaign,
        .program = submission->program,
        .folder = submission->path,
    };
    struct slurm_request request;
    SCOPED(buffer_release) struct buffer commands = {0};
    bool ok = job->cell ? slurm_request_for_cell(context.site, context.campaign, job->cell,
                                                 &request, error) &&
                              describe_cell(submission, job->cell, &commands, error)
                        : slurm_request_for_stage(context.site, job->stage, &request, error);
    if (!ok ||
        (job->stage == STAGE_BUILD && !builds_describe(submission->builds, &commands, error)))
        return NULL;
    struct buffer script = {0};
    script_put(&script, &context, job, &request, buffer_text(&commands));
    return buffer_take(&script);
}

static bool write_scripts(const struct submission *submission, struct error *error)
{
    const struct job_table *table = &submission->job_table;
    if (!job_table_write_file(table, job_submission_path(table->submissions, "site.yaml").text,
                              submission->options->site->text, 0, error))
        return false;
    for (size_t i = submission->chain.first; i < table->count; i++) {
        const struct job *job = &table->jobs[i];
        SCOPED_FREE char *script = make_script(submission, job, error);
        if (!script || !job_table_write_file(table, job_path(table->campaign, job, ".sbatch").text,
                                             script, FILE_EXECUTABLE, error))
            return false;
    }
    return job_table_write(table, error);
}

static bool has_new_jobs(const struct submission *submission)
{
    const struct job_table *job_table = &submission->job_table;
    if (submission->chain.first < job_table->count)
        return true;
    fprintf(submission->options->messages, "nothing to submit: %s\n",
            job_table_active_count(job_table) ? "all that is missing is in the queue"
                                              : "every cell is complete");
    return false;
}

static bool begin(struct submission *submission, struct error *error)
{
    const struct submit_options *options = submission->options;
    struct run_options earlier = {.campaign = options->campaign,
                                  .folder = options->folder,
                                  .site = options->site,
                                  .messages = options->messages};
    return precheck_site(options->site, options->campaign, error) &&
           find_paths(submission, error) && open_earlier_run(submission, error) &&
           run_check_current(&earlier, true, error);
}

bool submit_campaign(const struct submit_options *options, struct error *error)
{
    SCOPED(submission_release) struct submission submission = {.options = options, .lock = -1};
    bool ok = begin(&submission, error) && ask_cluster(options, error) &&
              create_run(&submission, error) &&
              run_store_predictions(options->predictions, submission.path, error) &&
              plan_jobs(&submission, error);
    if (!ok || !has_new_jobs(&submission))
        return ok;
    return write_scripts(&submission, error) &&
           queue_submit(&submission.job_table, &submission.chain, options->site->max_queued_jobs,
                        options->messages, error);
}

bool submit_print_scripts(const struct submit_options *options, FILE *stream, struct error *error)
{
    SCOPED(submission_release)
    struct submission submission = {.options = options, .dry = true, .lock = -1};
    if (!begin(&submission, error) || !plan_jobs(&submission, error))
        return false;
    if (!has_new_jobs(&submission))
        return true;
    for (size_t i = submission.chain.first; i < submission.job_table.count; i++) {
        const struct job *job = &submission.job_table.jobs[i];
        SCOPED_FREE char *script = make_script(&submission, job, error);
        if (!script)
            return false;
        fprintf(stream, "%s# ==> %s <==\n%s", i > submission.chain.first ? "\n" : "",
                job_path(options->campaign, job, ".sbatch").text, script);
    }
    return true;
}
