/* Finds what a campaign's author probably did not mean, but might have: shell syntax in `env`, bash
 * syntax in a command, an axis that requests nothing, and in the measured command an MPI launcher
 * or a failure that nothing checks. */
#include "schemas/campaign/cell_draft.h"

#include "schemas/campaign/shell_syntax.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"

#include <string.h>

#define QUOTED_BYTES 60

struct campaign_review {
    const struct campaign *campaign;
    struct string_map *warnings;
    struct arena arena;
    const char *key; /* of the command under review */
    bool has_shell;
};

/* The first $NAME, ${, $( or leading ~ that a shell would expand, or NULL. */
static const char *find_expansion(const char *value)
{
    static const char *const loader_tokens[] = {"ORIGIN", "LIB", "PLATFORM", NULL};
    for (const char *next = value; *next; next++) {
        bool begins_path = next == value || strchr(":= ", next[-1]);
        if (*next == '~' && begins_path && strchr("/:", next[1 + text_identifier_length(next + 1)]))
            return next;
        if (*next != '$')
            continue;
        const char *name = next + 1 + (next[1] == '{');
        size_t length = text_identifier_length(name);
        SCOPED_FREE char *copy = xstrndup(name, length);
        if (next[1] == '(' || (length && text_index(loader_tokens, copy) < 0))
            return next;
    }
    return NULL;
}

static void review_value(struct campaign_review *review, const char *key, const char *name,
                         const char *value)
{
    const char *found = value ? find_expansion(value) : NULL;
    if (!found)
        return;
    char *text =
        arena_printf(&review->arena,
                     "%s %s: \"%.*s\" is passed on as written, since \"%c\" is not expanded "
                     "there; write the value out, or set it in the command",
                     key, name, (int)strcspn(value, "\n"), value, *found);
    string_map_add(review->warnings, text);
}

/* Looks into the variables that a value uses too. `vars` are the arm's or the cell's. */
static void review_settings(struct campaign_review *review, const char *key,
                            struct settings settings, struct settings vars)
{
    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = &settings.items[i];
        review_value(review, key, setting->name, setting->value);
        const char *rest = setting->value;
        for (struct template_piece piece; template_next(&rest, &piece);) {
            if (!piece.is_variable)
                continue;
            SCOPED_FREE char *name = xstrndup(piece.text, piece.length);
            const char *value = settings_get(vars, name);
            review_value(review, key, setting->name,
                         value ? value : settings_get(review->campaign->vars, name));
        }
    }
}

static void warn_of_bash(struct campaign_review *review, const char *start, const char *end)
{
    int length = end - start < QUOTED_BYTES ? (int)(end - start) : QUOTED_BYTES;
    char *text = arena_printf(
        &review->arena,
        "%s: \"%.*s\" is bash syntax, but the line is read as POSIX sh; use bash -c, or a script",
        review->key, length, start);
    text_make_valid(text);
    string_map_add(review->warnings, text);
}

static bool is_bash_variable(const char *name)
{
    static const char *const names[] = {"RANDOM",       "SECONDS", "PIPESTATUS", "BASHPID",
                                        "BASH_SOURCE",  "UID",     "EUID",       "EPOCHREALTIME",
                                        "EPOCHSECONDS", NULL};
    name += *name == '{';
    SCOPED_FREE char *copy = xstrndup(name, text_identifier_length(name));
    return text_index(names, copy) >= 0;
}

/* Finds {1..3}, {a,b}, $'...' and bash's own variables. A substitution is reviewed by itself. */
static bool has_bash_expansion(const struct shell_node *word)
{
    const struct shell_node *substitution = word->first;
    char quote = 0;
    bool in_braces = false;
    bool lists = false;
    for (const char *next = word->start; next < word->end; next++) {
        if (substitution && next >= substitution->start) {
            next = substitution->end;
            substitution = substitution->next;
        } else if (quote ? *next == quote : *next == '\'' || *next == '"') {
            quote = (char)(quote ? 0 : *next);
        } else if (quote != '\'' && *next == '\\') {
            next++;
        } else if (quote != '\'' && *next == '$') {
            if (is_bash_variable(next + 1) || next[1] == '[' || (!quote && next[1] == '\''))
                return true;
            next += next[1] == '{';
        } else if (!quote && word->kind == SHELL_WORD) {
            if (*next == '}' && lists)
                return true;
            in_braces = *next == '{' || (in_braces && *next != '}');
            lists |= in_braces && (*next == ',' || strncmp(next, "..", 2) == 0);
        }
    }
    return false;
}

static void review_simple(struct campaign_review *review, const struct shell_node *command)
{
    const struct shell_node *name = shell_command_name(command);
    if (!name || !review->has_shell)
        return;
    size_t identifier = text_identifier_length(name->start);
    if (strncmp(name->start + identifier, "+=", 2) == 0 ||
        SHELL_WORD_IS(name, "[[", "source", "declare", "typeset", "let", "shopt", "pushd", "popd",
                      "mapfile", "readarray", "disown"))
        warn_of_bash(review, name->start, name->end);
    if (SHELL_WORD_IS(name, "echo") && SHELL_WORD_IS(name->next, "-e", "-ne", "-en"))
        warn_of_bash(review, name->start, name->next->end);
    for (const struct shell_node *word = name; word; word = word->next)
        if (SHELL_WORD_IS(word, "==") && SHELL_WORD_IS(name, "[", "test"))
            warn_of_bash(review, word->start, word->end);
}

static void review_syntax(struct campaign_review *review, const struct shell_node *node)
{
    const char *after = node->background ? node->end + strspn(node->end, " \t") : "";
    if (strncmp(after, "&>", 2) == 0)
        warn_of_bash(review, after, after + 2);
    if (shell_is_arithmetic(node))
        warn_of_bash(review, node->start, node->start + 2);
    if (node->kind >= SHELL_WORD && has_bash_expansion(node))
        warn_of_bash(review, node->start, node->end);
    review_simple(review, node);
    for (const struct shell_node *child = node->first; child; child = child->next)
        review_syntax(review, child);
}

static void warn_unchecked(struct campaign_review *review, const char *what, const char *advice)
{
    string_map_add(
        review->warnings,
        arena_printf(&review->arena, "command: a failure %s can pass unseen; %s", what, advice));
}

static bool has_pipe(const char *script)
{
    for (const char *bar = script; (bar = strchr(bar, '|')); bar += 2)
        if (bar[1] != '|')
            return true;
    return false;
}

/* The harness adds no checks to the script in `bash -c SCRIPT`, which `words` may be. */
static void review_inner_shell(struct campaign_review *review, const char *const *words)
{
    static const char *const shells[] = {"sh", "bash", "dash", "ksh", "zsh", NULL};
    if (text_index(shells, basename(*words)) < 0)
        return;
    bool stops = false;
    bool checks_pipes = false;
    for (words++; words[0] && words[1]; words++) {
        bool is_option = words[0][0] == '-' && words[0][1] != '-';
        stops |= is_option && strchr(*words, 'e');
        checks_pipes |= text_equal(*words, "pipefail");
        if (!is_option || !strchr(*words, 'c'))
            continue;
        const char *script = words[1];
        stops |= strstr(script, "set -e") || !strpbrk(script, ";\n");
        checks_pipes |= strstr(script, "pipefail") || !has_pipe(script);
        if (!stops || !checks_pipes)
            warn_unchecked(review, "inside a shell's -c script",
                           "write the script as the command itself, or use bash -e -o pipefail -c");
        return;
    }
}

/* Follows programs that run their arguments, as in `env X=1 time mpirun`. */
static void review_words(struct campaign_review *review, const char *const *words)
{
    static const char *const launchers[] = {"mpirun", "mpiexec", "orterun", "prterun", "oshrun",
                                            "srun",   "aprun",   "jsrun",   "ibrun",   NULL};
    static const char *const wrappers[] = {
        "env",     "exec",   "time", "timeout", "nice",    "nohup",   "perf",    "sh", "bash",
        "taskset", "stdbuf", "chrt", "sudo",    "numactl", "command", "setarch", NULL};
    bool wrapped = *words && text_index(wrappers, basename(*words)) >= 0;
    for (size_t i = 0; words[i] && (i == 0 || wrapped); i++) {
        review_inner_shell(review, words + i);
        const char *word = words[i] + strspn(words[i], "'\"");
        SCOPED_FREE char *path = xstrndup(word, strcspn(word, " '\""));
        char *name = basename(path);
        char *variant = strchr(name, '.'); /* as in mpiexec.hydra */
        if (variant && strncmp(name, "mpi", 3) == 0 && strcmp(variant, ".sh") != 0)
            *variant = '\0';
        if (text_index(launchers, name) >= 0)
            string_map_add(
                review->warnings,
                arena_printf(&review->arena,
                             "command: it starts %s itself, so the ranks are not pinned, "
                             "measured or identified one by one; leave %s out and give "
                             "\"ranks\" (ab --ranks)",
                             name, name));
    }
}

static void review_launchers(struct campaign_review *review, const struct shell_node *node)
{
    const char *words[32] = {NULL};
    size_t count = 0;
    for (const struct shell_node *word = shell_command_name(node);
         word && count + 1 < ARRAY_COUNT(words); word = word->next)
        words[count++] =
            arena_strndup(&review->arena, word->start, (size_t)(word->end - word->start));
    review_words(review, words);
    for (const struct shell_node *child = node->first; child; child = child->next)
        review_launchers(review, child);
}

/* Returns the tree of a command that was written as text; otherwise NULL. */
static const struct shell_node *review_command(struct campaign_review *review, const char *key,
                                               const struct command_line *line)
{
    if (line->count == 0 || !line->text)
        return NULL;
    review->key = key;
    review->has_shell = line->shell;
    const struct shell_node *script = shell_parse(line->text, &review->arena);
    if (script)
        review_syntax(review, script);
    else if (line->shell)
        string_map_add(review->warnings,
                       arena_printf(&review->arena,
                                    "%s: the line is not POSIX sh, so only its last status is "
                                    "checked; for bash syntax use bash -c, or a script",
                                    key));
    return script;
}

static bool starts_job(const struct shell_node *node)
{
    for (const struct shell_node *child = node->first; child; child = child->next)
        if (starts_job(child))
            return true;
    return node->background;
}

static bool tests_pipe(const struct shell_node *node)
{
    for (const struct shell_node *child = node->first; child; child = child->next)
        if (tests_pipe(child))
            return true;
    return node->before_or && node->first != node->last && !SHELL_RUNS(node->next, "exit", "false");
}

/* Names what the harness's checks leave out of the measured command. */
static void review_unchecked(struct campaign_review *review, const struct shell_node *script)
{
    bool waits_for_all = SHELL_RUNS(script, "wait") && !strstr(script->start, "$!") &&
                         !strstr(script->start, "${!}") &&
                         !SHELL_RUNS(script, "kill", "pkill", "killall");
    if (starts_job(script) && !waits_for_all)
        warn_unchecked(review, "of a job started with \"&\"",
                       "end with a plain \"wait\", without $! or kill, or start a server in setup");
    if (tests_pipe(script))
        warn_unchecked(
            review, "on the left of a pipe before \"||\"",
            "put \"||\" in braces with the one command that may fail, or give exit_codes");
    if (SHELL_RUNS(script, "eval"))
        warn_unchecked(review, "inside \"eval\"", "write its commands out");
}

/* The meter sees what a launch leaves running, and a step may start a server. */
static void review_stage(struct campaign_review *review, const char *key,
                         const struct command_line *line)
{
    const struct shell_node *script = review_command(review, key, line);
    if (script && starts_job(script) && !SHELL_RUNS(script, "wait", "kill"))
        string_map_add(review->warnings,
                       arena_printf(&review->arena,
                                    "%s: \"&\" leaves work in the background, and its end is "
                                    "neither awaited nor checked; add \"wait\"",
                                    key));
}

static void review_arm(struct campaign_review *review, const struct campaign_arm *arm)
{
    review_settings(review, "env", review->campaign->env, arm->vars);
    review_settings(review, "env", arm->env, arm->vars);
    review_settings(review, "build_env", arm->build_env, arm->vars);
    review_stage(review, "build", &arm->build);
    review_stage(review, "test", &arm->test);
    review_command(review, "setup", &arm->steps.setup);
    review_command(review, "prepare", &arm->steps.prepare);
    review_command(review, "conclude", &arm->steps.conclude);
    review_command(review, "cleanup", &arm->steps.cleanup);
    const struct shell_node *script = review_command(review, "command", &arm->command);
    if (script && arm->command.shell) {
        review_launchers(review, script);
        review_unchecked(review, script);
    } else {
        review_words(review, arm->command.words);
    }
}

/* `nothing` is the value of the key that requests nothing. */
static void review_axis(struct campaign_review *review, const char *axis, const char *nothing)
{
    const struct yaml_node *root = review->campaign->root;
    const struct yaml_node *anchor = yaml_get(yaml_get(root, "sweep"), "anchor");
    if (cell_axis_is_key(root, axis) ||
        (!yaml_get(yaml_get(root, "matrix"), axis) && !yaml_get(anchor, axis)))
        return;
    SCOPED_FREE char *text =
        string_format("the axis \"%s\" is only a variable, and requests nothing from Slurm; to "
                      "make it the cell key, add \"%s: %s\" at the top level",
                      axis, axis, nothing);
    string_map_add(review->warnings, text);
}

void campaign_find_warnings(const struct campaign *campaign, struct string_map *warnings)
{
    struct campaign_review review = {.campaign = campaign, .warnings = warnings};
    review_axis(&review, "gpus_per_node", "0");
    review_axis(&review, "sbatch", "[]");
    for (size_t i = 0; i < campaign->arm_count; i++) {
        review_arm(&review, &campaign->arms[i]);
        arena_release(&review.arena);
    }
    for (size_t i = 0; i < campaign->cell_count; i++) {
        const struct campaign_cell *cell = &campaign->cells[i];
        review_settings(&review, "env", cell->env, cell->vars);
        if (cell->vars.count)
            review_settings(&review, "env", campaign->env, cell->vars);
        arena_release(&review.arena);
    }
}
