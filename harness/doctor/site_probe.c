#include "harness/doctor/site_probe.h"

#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "harness/slurm/client.h"
#include "harness/slurm/script.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/json.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PROBE_NODES = 2,
    PROBE_RANKS_PER_NODE = 2,
    PROBE_SECONDS = 10 * 60,
};

struct probe_job {
    const struct site *site;
    struct slurm_request request;
    const char *folder; /* absolute */
    const char *name;
    const char *state; /* the last that squeue gave */
    FILE *messages;
    struct doctor_checks *results;
    struct arena *arena;
};

static const char *in_folder(const struct probe_job *job, const char *file)
{
    return arena_printf(job->arena, "%s/%s", job->folder, file);
}

static int ranks_per_node(const struct site *site)
{
    return site->node_cores ? MIN(site->node_cores, PROBE_RANKS_PER_NODE) : PROBE_RANKS_PER_NODE;
}

/* The request of a small cell that leaves its time and memory to the site. */
static bool request_cell(const struct site *site, int nodes, struct slurm_request *request,
                         struct error *error)
{
    int per_node = ranks_per_node(site);
    struct campaign_arm arm = {.name = "probe"};
    struct campaign campaign = {.arms = &arm, .arm_count = 1};
    struct campaign_cell cell = {
        .name = "probe",
        .place = {.file = site->path},
        .shape = {.nodes = nodes,
                  .nodes_max = nodes,
                  .ranks = nodes * per_node,
                  .ranks_per_node = per_node},
    };
    return slurm_request_for_cell(site, &campaign, &cell, request, error);
}

static bool try_stage(struct probe_job *job, enum stage stage, struct error *error)
{
    const struct site *site = job->site;
    struct slurm_request request;
    if (stage != STAGE_CELL)
        return slurm_request_for_stage(site, stage, &request, error) &&
               precheck_request(&site->stages[stage], &request, error);
    /* A partition may have, or allow, only one node. */
    for (int nodes = PROBE_NODES; nodes > 0; nodes--)
        if (request_cell(site, nodes, &job->request, error) &&
            precheck_request(&site->stages[stage], &job->request, error))
            return true;
    return false;
}

/* `*can_submit` is false if Slurm would refuse a cell's job, and so the probe's. */
static bool check_requests(struct probe_job *job, bool *can_submit, struct error *error)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        const char *name = arena_printf(job->arena, "%s job", stage_names[stage]);
        bool accepted = try_stage(job, stage, error);
        if (stage == STAGE_CELL)
            *can_submit = accepted;
        if (accepted)
            doctor_checks_add_site(job->results, name, STATE_OK, "sbatch accepts it", NULL);
        else if (error->status == STATUS_BAD_INPUT)
            doctor_checks_add_site(job->results, name, STATE_FAILED, "refused", error->message);
        else
            return false;
    }
    return true;
}

static bool make_folder(struct probe_job *job, const char *parent, struct error *error)
{
    if (!folder_make(parent, error))
        return false;
    char *pattern = arena_printf(job->arena, "%s/evenarm-doctor-XXXXXX", parent);
    if (!mkdtemp(pattern))
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot write there", parent);
    SCOPED_FREE char *absolute = realpath(pattern, NULL);
    if (!absolute)
        return error_errno(error, STATUS_INCOMPLETE, "cannot find the absolute path of %s",
                           pattern);
    job->folder = arena_strdup(job->arena, absolute);
    job->name = strrchr(job->folder, '/') + 1;
    return true;
}

static bool write_files(const struct probe_job *job, struct error *error)
{
    SCOPED_FREE char *program = install_program(error);
    if (!program || !script_check_folder(job->folder, error))
        return false;
    struct slurm_request request = job->request;
    request.seconds = request.seconds ? MIN(request.seconds, PROBE_SECONDS) : PROBE_SECONDS;
    struct script_context context = {.site = job->site, .program = program, .folder = job->folder};
    SCOPED(buffer_release) struct buffer script = {0};
    script_put_probe(&script, &context, job->name, &request);
    const char *site = job->site->text;
    return file_write(in_folder(job, "site.yaml"), site, strlen(site), 0, error) &&
           file_write(in_folder(job, "probe.sbatch"), script.data, script.length, 0, error);
}

/* `*active` is false once the job has ended. */
static bool poll_job(struct probe_job *job, bool *active, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct job_listing queue;
    if (!slurm_list_queue(&arena, &queue, error))
        return false;
    const struct listed_job *listed = job_listing_find(&queue, job->name);
    *active = listed && job_state_active(listed->state);
    if (!listed)
        return true;
    bool has_reason = listed->state.phase == JOB_WAITING && strcmp(listed->reason, "None") != 0;
    const char *state = has_reason
                            ? arena_printf(&arena, "%s (%s)", listed->state.label, listed->reason)
                            : listed->state.label;
    if (text_equal(state, job->state))
        return true;
    job->state = arena_strdup(job->arena, state);
    if (listed->state.phase == JOB_WAITING || listed->state.phase == JOB_RUNNING)
        fprintf(job->messages, "probe: %s\n", state);
    return true;
}

static bool wait_for_end(struct probe_job *job, struct error *error)
{
    double start = clock_seconds();
    struct pollfd interrupt = {.fd = interrupt_watch(), .events = POLLIN};
    bool active = true;
    bool ok = true;
    while (ok && active && !interrupt_pending()) {
        poll(&interrupt, 1, (int)(1000 * poll_interval(start)));
        ok = poll_job(job, &active, error);
    }
    if (interrupt.fd >= 0)
        close(interrupt.fd);
    return interrupt_pending() ? error_set(error, STATUS_INCOMPLETE, "interrupted") : ok;
}

/* A job that is no longer waited for is cancelled, since nothing would read its result. */
static bool run_job(struct probe_job *job, struct error *error)
{
    int64_t id = 0;
    if (!slurm_submit(in_folder(job, "probe.sbatch"), job->folder, "", &id, error))
        return false;
    sigset_t previous;
    interrupt_hold(&previous);
    fprintf(job->messages, "probe: submitted as job %" PRId64 "; Ctrl-C cancels it\n", id);
    bool ended = wait_for_end(job, error);
    interrupt_clear();
    struct error ignored;
    if (!ended && !slurm_cancel(&id, 1, &ignored))
        fprintf(job->messages, "probe: job %" PRId64 " could not be cancelled\n", id);
    interrupt_release(&previous);
    return ended;
}

static bool purges_modules(const struct site *site)
{
    for (size_t i = 0; i < site->setup.count; i++)
        if (strstr(site->setup.items[i], "purge"))
            return true;
    return false;
}

/* `step` is the part of the script that was running when the job ended. */
static void blame_step(const struct probe_job *job, const char *step)
{
    SCOPED(buffer_release) struct buffer advice = {0};
    const char *name = "modules";
    const char *finding = arena_printf(job->arena, "%s failed", step);
    if (strcmp(step, SCRIPT_STEP_SETUP) == 0) {
        name = "setup";
        finding = "a line failed";
        buffer_puts(&advice, "correct the lines of \"setup\"");
    } else if (strcmp(step, SCRIPT_STEP_PROGRAM) == 0) {
        name = "evenarm";
        finding = "it did not start on the node";
        buffer_puts(&advice, "install it on a shared file system, and list in \"modules\" those "
                             "that it was built with");
    } else {
        buffer_puts(&advice, "correct \"modules\"; 'module avail' lists the names");
        if (purges_modules(job->site))
            buffer_puts(&advice, ". A purge in \"setup\" can also empty MODULEPATH");
    }
    process_quote_file(&advice, in_folder(job, SCRIPT_PROBE_LOG));
    doctor_checks_add_site(job->results, name, STATE_FAILED, finding, buffer_text(&advice));
}

static bool read_result(const struct probe_job *job, struct error *error)
{
    struct error ignored;
    SCOPED_FREE char *step = file_read(in_folder(job, SCRIPT_PROBE_STEP), MEBIBYTE, NULL, &ignored);
    const char *checks = in_folder(job, "checks.json");
    bool stopped =
        job->state && strcmp(job->state, "failed") != 0 && strcmp(job->state, "completed") != 0;
    if (file_exists(checks)) {
        json_auto_t *document = json_read_file(checks, 16 * MEBIBYTE, error);
        return document && doctor_checks_add_json(job->results, document, checks, error);
    }
    if (stopped || text_equal(step, SCRIPT_STEP_CHECKS))
        return error_set(error, STATUS_INCOMPLETE, "the probe job left no result (%s)",
                         job->state ? job->state : "gone");
    if (step)
        blame_step(job, step);
    else
        doctor_checks_add_site(job->results, "run folder", STATE_FAILED,
                               "the job wrote nothing to it",
                               "work in a folder that the nodes share, or give one with --out");
    return true;
}

bool site_probe_submit(const struct site *site, const char *parent, FILE *messages,
                       struct doctor_checks *results, struct error *error)
{
    struct probe_job job = {
        .site = site, .messages = messages, .results = results, .arena = &results->arena};
    struct job_listing queue;
    bool can_submit = false;
    if (!slurm_list_queue(job.arena, &queue, error))
        return false;
    if (!check_requests(&job, &can_submit, error))
        return false;
    if (!can_submit)
        return true;
    if (!make_folder(&job, parent, error))
        return false;
    bool answered = write_files(&job, error) && run_job(&job, error) && read_result(&job, error);
    if (answered && !doctor_checks_failed(results))
        return folder_remove(job.folder, error);
    fprintf(messages, "probe: its script and logs are in %s\n", job.folder);
    return answered;
}

static bool check_site(const struct site *site, const char *folder, FILE *messages,
                       struct doctor_checks *results, struct error *error)
{
    const char *granted = getenv("SLURM_JOB_NUM_NODES");
    int64_t nodes = 0;
    if (folder[0] != '/' || !granted || !number_parse_integer(granted, &nodes) || nodes < 1 ||
        nodes > INT_MAX)
        return error_set(error, STATUS_BAD_INPUT, "--in-job is only for the probe's own job");
    struct site_probe probe = {
        .site = site,
        .folder = folder,
        .nodes = (int)nodes,
        .ranks_per_node = ranks_per_node(site),
        .messages = messages,
        .results = results,
        .arena = &results->arena,
    };
    site_probe_check_modules(&probe);
    site_probe_check_node(&probe);
    if (site_probe_check_folders(&probe))
        site_probe_check_launches(&probe);
    return true;
}

bool site_probe_work(const char *folder, FILE *messages, struct error *error)
{
    SCOPED(doctor_checks_release) struct doctor_checks results = {0};
    struct arena *arena = &results.arena;
    struct site *site = site_load(arena_printf(arena, "%s/site.yaml", folder), error);
    if (!site)
        return false;
    /* The node is described first, while no launch loads it. */
    struct doctor_probe facts;
    bool ok = file_write(arena_printf(arena, "%s/" SCRIPT_PROBE_STEP, folder), SCRIPT_STEP_CHECKS,
                         strlen(SCRIPT_STEP_CHECKS), 0, error) &&
              doctor_probe_machine(&facts, arena, error) &&
              check_site(site, folder, messages, &results, error);
    site_destroy(site);
    if (!ok)
        return false;
    doctor_checks_make(&results, &facts);
    return json_write_file(arena_printf(arena, "%s/checks.json", folder),
                           doctor_checks_to_json(&results), FILE_DURABLE, error);
}
