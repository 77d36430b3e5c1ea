/* Each trial is a campaign of one launch, so that it takes the path of a real one. When a trial
 * fails, further trials find the part of the site's launcher that is at fault. */
#include "harness/doctor/site_probe.h"

#include "harness/launch/launch.h"
#include "harness/launch/shape_check.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "harness/run/run.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/install_paths.h"

#include <signal.h>
#include <string.h>

enum {
    LAUNCH_TIMEOUT_SECONDS = 45,
    COMPILE_TIMEOUT_SECONDS = 90,
};

#define MPI_SOURCE "campaigns/sites/one-world.c"
#define PLAIN_COMMAND "['true']"
#define MPI_COMMAND "['{here}/world', '{ranks}']"

struct launch_trials {
    const struct site_probe *probe;
    int count;
    bool has_program;    /* the MPI program was compiled */
    const char *failure; /* of the last trial; NULL if it worked */
    const char *warning; /* the first of the last trial, or NULL */
};

static const char *trial_folder(const struct launch_trials *trials)
{
    return arena_printf(trials->probe->arena, "%s/trial-%d", trials->probe->folder, trials->count);
}

static const char *describe_failure(const struct launch_trials *trials, const struct record *record)
{
    struct arena *arena = trials->probe->arena;
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_puts(&text, record->cause);
    if (record->log && record->status == LAUNCH_FAILED)
        process_quote_file(&text, arena_printf(arena, "%s/%s", trial_folder(trials), record->log));
    return arena_strdup(arena, buffer_text(&text));
}

static bool judge_record(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct launch_trials *trials = context;
    const struct site_probe *probe = trials->probe;
    int hosts = merge_count_hosts(record);
    trials->failure = NULL;
    if (record->status != LAUNCH_OK)
        trials->failure = describe_failure(trials, record);
    else if (hosts != probe->nodes)
        trials->failure =
            arena_printf(probe->arena, "its ranks ran on %d of %d nodes", hosts, probe->nodes);
    /* The plain command starts no MPI, and the MPI program checks its world itself. */
    for (size_t i = 0; i < record->warnings.count && !trials->warning; i++)
        if (!text_ends_with(record->warnings.items[i], SHAPE_WORLD_UNSEEN))
            trials->warning = arena_strdup(probe->arena, record->warnings.items[i]);
    return true;
}

static bool run_trial(struct launch_trials *trials, const struct run_options *options,
                      struct error *error)
{
    struct run_outcome outcome;
    if (!run_campaign(options, &outcome, error))
        return false;
    /* A job that Slurm stops must not go on to report the launcher as faulty. */
    if (outcome.end == RUN_INTERRUPTED)
        raise(SIGTERM);
    struct run_folder *folder = run_folder_open(options->folder, error);
    struct record_visitor visitor = {.record = judge_record, .context = trials};
    bool read = folder && run_folder_visit_records(folder, NULL, visitor, error);
    run_folder_destroy(folder);
    return read;
}

static bool try_launcher(struct launch_trials *trials, struct site_launcher launcher,
                         const char *command)
{
    const struct site_probe *probe = trials->probe;
    const char *text =
        arena_printf(probe->arena,
                     "schema: " CAMPAIGN_SCHEMA "\nname: probe\nreps: 1\n"
                     "arms: [{name: probe}]\ncommand: %s\ntimeout: %ds\n"
                     "nodes: %d\nranks_per_node: %d\n",
                     command, LAUNCH_TIMEOUT_SECONDS, probe->nodes, probe->ranks_per_node);
    trials->count++;
    struct site site = *probe->site;
    site.launcher = launcher;
    struct error error;
    struct campaign *campaign = campaign_parse(text, strlen(text), "probe", probe->folder, &error);
    struct run_options options = {
        .campaign = campaign,
        .folder = trial_folder(trials),
        .site = &site,
        .messages = probe->messages,
    };
    trials->failure = "it left no record";
    trials->warning = NULL;
    if (!campaign || !run_trial(trials, &options, &error))
        trials->failure = arena_strdup(probe->arena, error.message);
    campaign_destroy(campaign);
    return !trials->failure;
}

/* The compiler of the launcher's own MPI: mpicc.mpich for mpirun.mpich, and /opt/mpi/bin/mpicc for
 * /opt/mpi/bin/mpiexec. */
static const char *compiler_for(const struct site_launcher *launcher, struct arena *arena)
{
    const char *program = launcher->program;
    if (!program || strcmp(launcher->kind, "srun") == 0)
        return "mpicc";
    const char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    const char *suffix = name + strcspn(name, ".");
    return arena_printf(arena, "%.*smpicc%s", (int)(name - program), program,
                        strcmp(suffix, ".hydra") == 0 ? "" : suffix);
}

static bool compile_program(const struct site_probe *probe, const char *compiler,
                            struct error *error)
{
    SCOPED_FREE char *source = install_find(MPI_SOURCE);
    if (!source)
        return error_set(error, STATUS_INCOMPLETE, "evenarm's " MPI_SOURCE " is not installed");
    struct process_request request = {.argv = WORDS(compiler, "-o", "world", source),
                                      .folder = probe->folder,
                                      .timeout_seconds = COMPILE_TIMEOUT_SECONDS};
    return process_check(&request, STATUS_FAILED, NULL, error);
}

/* Tries the usual launchers, and returns advice that names the first to work. */
static const char *suggest_launcher(struct launch_trials *trials)
{
    static const char *const usual[][2] = {
        {"srun", "--mpi=pmix"}, {"srun", "--mpi=pmi2"}, {"openmpi"}, {"mpich"}, {"intelmpi"},
    };
    struct arena *arena = trials->probe->arena;
    for (size_t i = 0; trials->has_program && i < ARRAY_COUNT(usual); i++) {
        const char *argument = usual[i][1];
        const char *arguments[] = {argument, NULL};
        struct site_launcher launcher = {.kind = usual[i][0],
                                         .arguments = {arguments, argument ? 1 : 0}};
        if (!try_launcher(trials, launcher, MPI_COMMAND))
            continue;
        const char *more = argument ? arena_printf(arena, ", arguments: [%s]", argument) : "";
        return arena_printf(arena, "set \"launcher\" to {kind: %s%s}, which worked", launcher.kind,
                            more);
    }
    return "correct the \"kind\", \"program\" and \"arguments\" of \"launcher\", or load its MPI "
           "in \"modules\"";
}

static void add_failure(const struct site_probe *probe, const char *name, const char *finding,
                        const char *advice, const char *failure)
{
    doctor_checks_add_site(probe->results, name, STATE_FAILED, finding,
                           arena_printf(probe->arena, "%s. The failure: %s", advice, failure));
}

/* Adds the wrappers to the launcher one at a time. `*working` loses those that fail. */
static void check_wrappers(struct launch_trials *trials, struct site_launcher *working)
{
    const struct site_probe *probe = trials->probe;
    const struct site_launcher *whole = &probe->site->launcher;
    const struct {
        const char *key;
        struct text_list words;
        struct text_list *place;
    } wrappers[] = {{"outside", whole->outside, &working->outside},
                    {"inside", whole->inside, &working->inside}};
    for (size_t i = 0; i < ARRAY_COUNT(wrappers); i++) {
        if (wrappers[i].words.count == 0)
            continue;
        const char *name = arena_printf(probe->arena, "%s wrapper", wrappers[i].key);
        const char *program = wrappers[i].words.items[0];
        bool tried = wrappers[i].place->count > 0;
        *wrappers[i].place = wrappers[i].words;
        if (tried || try_launcher(trials, *working, PLAIN_COMMAND)) {
            doctor_checks_add_site(probe->results, name, STATE_OK, program, NULL);
            continue;
        }
        *wrappers[i].place = (struct text_list){0};
        add_failure(probe, name, arena_printf(probe->arena, "a launch fails with %s", program),
                    arena_printf(probe->arena,
                                 "correct \"%s\" under \"launcher\", or add what it needs to "
                                 "\"modules\" or \"env\"",
                                 wrappers[i].key),
                    trials->failure);
    }
}

/* `*working` becomes the site's launcher with as few wrappers as it needs. */
static bool check_launcher(struct launch_trials *trials, struct site_launcher *working)
{
    const struct site_probe *probe = trials->probe;
    const struct site_launcher *whole = &probe->site->launcher;
    *working = *whole;
    working->outside = working->inside = (struct text_list){0};
    bool works = try_launcher(trials, *working, PLAIN_COMMAND);
    const char *failure = trials->failure;
    /* A wrapper may be what brings the launcher onto PATH. */
    if (!works && whole->outside.count) {
        working->outside = whole->outside;
        works = try_launcher(trials, *working, PLAIN_COMMAND);
    }
    const char *finding =
        arena_printf(probe->arena, "%s %s %d ranks on %d node%s", whole->kind,
                     works ? "starts" : "does not start", probe->nodes * probe->ranks_per_node,
                     probe->nodes, text_plural((size_t)probe->nodes));
    if (works)
        doctor_checks_add_site(probe->results, "launcher", trials->warning ? STATE_NOISY : STATE_OK,
                               finding, trials->warning);
    else
        add_failure(probe, "launcher", finding, suggest_launcher(trials), failure);
    return works;
}

void site_probe_check_launches(const struct site_probe *probe)
{
    struct error error;
    const char *compiler = compiler_for(&probe->site->launcher, probe->arena);
    struct launch_trials trials = {.probe = probe,
                                   .has_program = compile_program(probe, compiler, &error)};
    struct site_launcher working;
    if (!check_launcher(&trials, &working))
        return;
    check_wrappers(&trials, &working);
    /* A program that was compiled on the node need not run in a container. */
    working.inside = (struct text_list){0};
    if (!trials.has_program) {
        doctor_checks_add_site(probe->results, "MPI program", STATE_UNKNOWN, "not tried",
                               arena_printf(probe->arena,
                                            "load an MPI with its compiler in \"modules\": %s",
                                            error.message));
        return;
    }
    bool works = try_launcher(&trials, working, MPI_COMMAND);
    const char *failure = trials.failure;
    const char *finding = arena_printf(probe->arena, "built with %s, it %s as one world", compiler,
                                       works ? "runs" : "does not run");
    if (works)
        doctor_checks_add_site(probe->results, "MPI program", STATE_OK, finding, NULL);
    else
        add_failure(probe, "MPI program", finding, suggest_launcher(&trials), failure);
}
