#include "harness/predict/predictor.h"

#include "harness/measure/programs.h"
#include "harness/process/process.h"
#include "harness/run/run.h"
#include "schemas/record/result.h"
#include "schemas/site/site.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool predictor_open(struct predictor *predictor, const struct campaign *campaign,
                    const struct site *site, struct arena *arena, struct error *error)
{
    *predictor = (struct predictor){.arena = arena};
    const char *temporary = folder_temporary();
    char *scratch =
        arena_printf(arena, "%s/evenarm-plan-XXXXXX", *temporary == '/' ? temporary : "/tmp");
    predictor->scratch = mkdtemp(scratch);
    if (!predictor->scratch)
        return error_errno(error, STATUS_INCOMPLETE, "cannot make %s", scratch);
    return launch_setting_init(&predictor->setting, campaign, site, arena, error);
}

void predictor_close(struct predictor *predictor)
{
    struct error ignored;
    if (predictor->scratch)
        folder_remove(predictor->scratch, &ignored);
    digests_release(&predictor->digests);
}

static const char *path_from(struct arena *arena, const char *folder, const char *name)
{
    return *name == '/' ? arena_strdup(arena, name) : arena_printf(arena, "%s/%s", folder, name);
}

static bool describe_file(struct predictor *predictor, const char *path,
                          struct predictor_file *file, struct error *error)
{
    struct digest digest;
    if (!digests_get(&predictor->digests, path, false, &digest, error))
        return false;
    file->path = arena_strdup(predictor->arena, path);
    file->sha256 = arena_strdup(predictor->arena, digest.sha256);
    return true;
}

/* Paths stay out of the fingerprint, so that it survives a move. */
static bool take_fingerprint(struct predictor *predictor, const struct environment *environment,
                             struct prediction *prediction, struct error *error)
{
    const struct campaign *campaign = predictor->setting.campaign;
    struct text_list sources = campaign->predictor_sources;
    struct arena *arena = predictor->arena;
    struct programs programs;
    if (!programs_find(prediction->command.items, environment, prediction->directory, PROGRAMS_ALL,
                       arena, &programs, error))
        return false;
    size_t count = prediction->estimator_count = programs.count + sources.count;
    prediction->estimator = arena_alloc(arena, count, sizeof *prediction->estimator);
    SCOPED(buffer_release) struct buffer hashes = {0};
    for (size_t i = 0; i < count; i++) {
        const char *path = i < programs.count ? programs.paths[i]
                                              : path_from(arena, campaign->folder,
                                                          sources.items[i - programs.count]);
        if (!describe_file(predictor, path, &prediction->estimator[i], error))
            return false;
        buffer_puts(&hashes, prediction->estimator[i].sha256);
    }
    struct digest digest;
    if (!digest_bytes(buffer_text(&hashes), hashes.length, &digest, error))
        return false;
    prediction->fingerprint = arena_strdup(arena, digest.sha256);
    return true;
}

/* Where an argument's file name starts: "--input=FILE" names one too. */
static size_t name_offset(const char *argument)
{
    const char *equals = *argument == '-' ? strchr(argument, '=') : NULL;
    return equals ? (size_t)(equals + 1 - argument) : 0;
}

static bool is_estimator(const struct prediction *prediction, const char *sha256)
{
    for (size_t i = 0; i < prediction->estimator_count; i++)
        if (strcmp(prediction->estimator[i].sha256, sha256) == 0)
            return true;
    return false;
}

static bool find_inputs(struct predictor *predictor, struct prediction *prediction,
                        struct error *error)
{
    struct text_list command = prediction->command;
    prediction->inputs = arena_alloc(predictor->arena, command.count, sizeof *prediction->inputs);
    for (size_t i = 1; i < command.count; i++) {
        const char *name = command.items[i] + name_offset(command.items[i]);
        const char *path = path_from(predictor->arena, prediction->directory, name);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        struct predictor_file *input = &prediction->inputs[prediction->input_count];
        input->argument = (int)i;
        if (!describe_file(predictor, path, input, error))
            return false;
        prediction->input_count += !is_estimator(prediction, input->sha256);
    }
    return true;
}

static bool read_answer(struct predictor *predictor, const struct process_result *result,
                        const char *path, struct prediction *prediction, struct error *error)
{
    bool wrote = file_exists(path);
    const char *name = wrote ? "its EVENARM_RESULT" : "its output";
    if (!wrote && result->out.length == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "it wrote neither to EVENARM_RESULT nor to standard output");
    json_auto_t *answer = wrote ? json_read_file(path, RESULT_MAX_BYTES, error)
                                : json_read_text(result->out.data, result->out.length, name, error);
    return answer && prediction_take_answer(prediction, answer, name, predictor->arena, error);
}

static bool explain_failure(const struct process_result *result, struct error *error)
{
    SCOPED(buffer_release) struct buffer quoted = {0};
    process_quote_text(&quoted, buffer_text(&result->err));
    return error_set(error, STATUS_INCOMPLETE, "it %s%s",
                     process_describe(result->end, result->code, result->seconds).text,
                     buffer_text(&quoted));
}

static bool run_command(struct predictor *predictor, const struct environment *environment,
                        struct prediction *prediction, struct error *error)
{
    const char *path = environment_get(environment, "EVENARM_RESULT");
    const struct process_request request = {.argv = prediction->command.items,
                                            .folder = prediction->directory,
                                            .env = (const char *const *)environment->items,
                                            .timeout_seconds = PREDICTOR_TIMEOUT_SECONDS};
    SCOPED(process_result_release) struct process_result result = {0};
    unlink(path);
    if (!process_run(&request, &result, error))
        return false;
    prediction->planning_seconds = result.seconds;
    if (!process_succeeded(&result))
        return explain_failure(&result, error);
    return read_answer(predictor, &result, path, prediction, error);
}

static struct environment make_environment(const struct predictor *predictor,
                                           const struct prediction *prediction)
{
    struct environment environment = {0};
    environment_inherit(&environment);
    environment_apply(&environment, prediction->environment.items);
    launch_lead_path(&environment, predictor->setting.own_folder);
    environment_set(&environment, "PWD", "%s", prediction->directory);
    environment_set(&environment, "EVENARM_RESULT", "%s/answer.json", predictor->scratch);
    return environment;
}

static bool list_variables(const struct predictor *predictor, const struct scope *scope,
                           struct prediction *prediction, struct error *error)
{
    const struct site *site = predictor->setting.site;
    struct shape shape = campaign_shape(scope->arm, scope->cell);
    char **declared = scope_environment(scope, predictor->arena, error);
    struct words words = {.arena = predictor->arena};
    for (size_t i = 0; site && i < site->env.count; i++)
        words_add(&words, "%s=%s", site->env.items[i].name, site->env.items[i].value);
    /* The predictor is not pinned, so it is told how many cores a launch will have. */
    if (shape.threads || (shape.pin != PIN_OBSERVE && shape.pin != PIN_NUMA))
        words_add(&words, "OMP_NUM_THREADS=%d", shape.threads ? shape.threads : 1);
    for (size_t i = 0; declared && declared[i]; i++)
        words_add(&words, "%s", declared[i]);
    words_add(&words, "EVENARM_ARM=%s", scope->arm->name);
    words_add(&words, "EVENARM_CELL=%s", scope->cell->name);
    words_add(&words, "EVENARM_RANKS=%d", shape.ranks ? shape.ranks : 1);
    prediction->environment = words.list;
    return declared != NULL;
}

static bool add_context(const struct predictor *predictor, const struct prediction *prediction,
                        struct error *error)
{
    return error_prefix(error, "%s: the predictor, for arm \"%s\" in cell \"%s\"",
                        predictor->setting.campaign->path, prediction->arm, prediction->cell);
}

bool predictor_ask(struct predictor *predictor, const struct campaign_cell *cell,
                   const struct campaign_arm *arm, struct prediction *prediction,
                   struct error *error)
{
    const struct campaign *campaign = predictor->setting.campaign;
    struct arena *arena = predictor->arena;
    const struct scope scope = {campaign,
                                arm,
                                cell,
                                .out = predictor->scratch,
                                .result = "/dev/stdout",
                                .scratch = predictor->scratch};
    *prediction =
        (struct prediction){.cell = cell->name, .arm = arm->name, .directory = campaign->folder};
    struct text_list *command = &prediction->command;
    command->items = (const char **)scope_command(&scope, &campaign->predictor, arena, error);
    while (command->items && command->items[command->count])
        command->count++;
    if (!command->items || !list_variables(predictor, &scope, prediction, error))
        return add_context(predictor, prediction, error);
    SCOPED(environment_release)
    struct environment environment = make_environment(predictor, prediction);
    bool ok = take_fingerprint(predictor, &environment, prediction, error) &&
              find_inputs(predictor, prediction, error) &&
              run_command(predictor, &environment, prediction, error);
    return ok || add_context(predictor, prediction, error);
}

static bool has_hash(struct predictor *predictor, const char *path, const char *sha256)
{
    struct digest digest;
    struct error ignored;
    return digests_get(&predictor->digests, path, false, &digest, &ignored) &&
           strcmp(digest.sha256, sha256) == 0;
}

/* An unchanged input is used in place, so that the files that it includes are found. */
static bool restore_inputs(struct predictor *predictor, const char *folder,
                           struct prediction *again, struct error *error)
{
    struct arena *arena = predictor->arena;
    const char **words = arena_alloc(arena, again->command.count + 1, sizeof *words);
    again->command.items =
        memcpy(words, again->command.items, again->command.count * sizeof *words);
    for (size_t i = 0; i < again->input_count; i++) {
        const struct predictor_file *input = &again->inputs[i];
        const char **word = &words[input->argument];
        const char *kept = run_input_copy_path(arena, folder, input);
        if (has_hash(predictor, input->path, input->sha256))
            continue;
        if (!has_hash(predictor, kept, input->sha256))
            return error_set(error, STATUS_INCOMPLETE,
                             "its input %s has changed, and the run has no good copy", input->path);
        *word = arena_printf(arena, "%.*s%s", (int)name_offset(*word), *word, kept);
    }
    return true;
}

static bool check_drift(const struct prediction *stored, const struct prediction *again,
                        struct error *error)
{
    if (strcmp(stored->fingerprint, again->fingerprint) == 0)
        return true;
    const char *changed = "its list of files";
    for (size_t i = again->estimator_count; i-- > 0;)
        if (!is_estimator(stored, again->estimator[i].sha256))
            changed = again->estimator[i].path;
    return error_set(error, STATUS_INCOMPLETE,
                     "its fingerprint was %.12s and is now %.12s, since %s has changed; to ask the "
                     "new one, add --allow-source-drift",
                     stored->fingerprint, again->fingerprint, changed);
}

bool predictor_replay(struct predictor *predictor, const struct prediction *stored,
                      const char *folder, bool allow_drift, struct prediction *again,
                      struct error *error)
{
    *again = *stored;
    /* The run may have been copied to where the campaign's folder is not. */
    if (!again->directory || !file_exists(again->directory))
        again->directory = folder;
    if (stored->command.count == 0 || !stored->fingerprint) {
        error_format(error, STATUS_BAD_INPUT, "no command and fingerprint were stored");
        return add_context(predictor, stored, error);
    }
    SCOPED(environment_release) struct environment environment = make_environment(predictor, again);
    bool ok = restore_inputs(predictor, folder, again, error) &&
              take_fingerprint(predictor, &environment, again, error) &&
              (allow_drift || check_drift(stored, again, error)) &&
              run_command(predictor, &environment, again, error);
    return ok || add_context(predictor, stored, error);
}
