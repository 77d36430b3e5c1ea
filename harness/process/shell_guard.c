/* Two kinds of check are inserted. After a command whose status nothing reads, evenarm_check exits
 * the current shell if the command failed. In a subshell whose status is discarded (left of a pipe,
 * a substitution, a job before `wait`), the EXIT trap evenarm_report kills the main shell. No check
 * adds a line break, so the shell's messages keep their line numbers.
 *
 * The main shell must lead a process group: its number is then not reused while a subshell lives.
 */
#include "harness/process/shell_guard.h"

#include "schemas/campaign/shell_syntax.h"
#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"

#include <string.h>

#define SIGPIPE_STATUS "141"
#define CRASH_STATUSES "132|134|135|136|139" /* SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV */
#define LABEL_BYTES 80

/* What becomes of a command's status. */
enum status_use {
    USE_TESTED,    /* the script expects failures here, so only an unseen crash is reported */
    USE_PASSED_ON, /* it becomes the status of something else */
    USE_DROPPED,   /* it needs a check */
};

struct guard {
    struct buffer text;
    const char *copied; /* the script before this point is in `text` */
    bool accepts_failures;
    bool checks_jobs; /* the script waits for its jobs, and neither names nor kills them */
    bool kills;
    bool suspended; /* by `set +e`, to the end of its list */
    int pipes;      /* how many pipes the current command may be on the left of */
};

static void guard_node(struct guard *guard, const struct shell_node *node, enum status_use use);
static void guard_list(struct guard *guard, const struct shell_node *list, enum status_use use);

static void insert(struct guard *guard, const char *place, const char *text)
{
    buffer_add(&guard->text, guard->copied, (size_t)(place - guard->copied));
    buffer_puts(&guard->text, text);
    guard->copied = place;
}

/* The start of the command's text, without characters that would end the quotes around it. */
static void put_label(struct guard *guard, const struct shell_node *node)
{
    buffer_putc(&guard->text, '\'');
    for (const char *next = node->start; next < node->end && *next != '\n'; next++) {
        bool continues_character = ((unsigned char)*next & 0xC0U) == 0x80;
        if (next - node->start >= LABEL_BYTES && !continues_character)
            break;
        if (!strchr("'\"`\\", *next))
            buffer_putc(&guard->text, *next);
    }
    buffer_putc(&guard->text, '\'');
}

/* `||` turns `set -e` off inside the command, so it is used only where `set -e` would otherwise end
 * the script early with an accepted status. */
static void add_check(struct guard *guard, const struct shell_node *node)
{
    insert(guard, node->end, guard->accepts_failures ? " || evenarm_check " : "; evenarm_check ");
    put_label(guard, node);
    buffer_puts(&guard->text, guard->pipes ? " " SIGPIPE_STATUS " " : " 0 ");
}

static void add_trap(struct guard *guard, const struct shell_node *node, enum status_use use)
{
    insert(guard, node->start, " evenarm_at=");
    put_label(guard, node);
    buffer_printf(&guard->text, "; trap 'evenarm_report %s' EXIT; ",
                  use == USE_DROPPED ? "any" : "crash");
}

static bool mentions(const struct shell_node *node, const char *text)
{
    return memmem(node->start, (size_t)(node->end - node->start), text, strlen(text));
}

/* The simple command that `node` ends in, or a node without children. */
static const struct shell_node *last_command(const struct shell_node *node)
{
    while (node->kind != SHELL_SIMPLE && node->last && !node->negated)
        node = node->last;
    return node;
}

static bool has_short_option(const struct shell_node *command, char sign, const char *letters)
{
    for (const struct shell_node *word = command->first; word; word = word->next) {
        if (word->start[0] != sign || word->start[1] == '-')
            continue;
        if (word->start + strcspn(word->start, letters) < word->end)
            return true;
    }
    return false;
}

/* Whether it only asks a question, like the left of `[ -e old ] && rm old`. */
static bool is_question(const struct shell_node *node)
{
    const struct shell_node *command = last_command(node);
    const struct shell_node *name = shell_command_name(command);
    if (SHELL_WORD_IS(name, "grep", "egrep", "fgrep"))
        return has_short_option(command, '-', "q") || mentions(command, "--quiet") ||
               mentions(command, "/dev/null");
    if (SHELL_WORD_IS(name, "command"))
        return has_short_option(command, '-', "vV");
    if (SHELL_WORD_IS(name, "kill"))
        return has_short_option(command, '-', "0");
    return command->negated ||
           SHELL_WORD_IS(name, "[", "[[", "test", "type", "which", "hash", "cmp", "pgrep", "read");
}

/* Whether it turns a failure into another, like the right of `solve || exit 1`. */
static bool gives_up(const struct shell_node *pipeline)
{
    const struct shell_node *name = shell_command_name(last_command(pipeline));
    return SHELL_WORD_IS(name, "exit", "false") && !SHELL_WORD_IS(name->next, "0");
}

static bool expands_status(const struct shell_node *node)
{
    char quote = 0;
    for (const char *next = node->start; next < node->end; next++) {
        if (quote ? *next == quote : *next == '\'' || *next == '"')
            quote = (char)(quote ? 0 : *next);
        else if (quote != '\'' && *next == '\\')
            next++;
        else if (quote != '\'' && *next == '$' && next[1 + (next[1] == '{')] == '?')
            return true;
    }
    return false;
}

/* Only the first command to run sees the status. To print the status is not to act on it. */
static bool tests_last_status(const struct shell_node *and_or)
{
    const struct shell_node *first = and_or;
    while (first && first->kind != SHELL_SIMPLE && first->kind != SHELL_WORD)
        first = first->kind == SHELL_FUNCTION ? NULL : first->first;
    if (!first)
        return false;
    const struct shell_node *name = shell_command_name(first);
    if (SHELL_WORD_IS(name, "return") && !name->next)
        return true;
    return expands_status(first) && !SHELL_WORD_IS(name, "echo", "printf");
}

/* Commands that would discard the trap get a subshell of their own. */
static void guard_under_trap(struct guard *guard, const struct shell_node *node,
                             enum status_use use)
{
    bool drops_trap = SHELL_RUNS(node, "exec", "trap");
    add_trap(guard, node, use);
    buffer_puts(&guard->text, drops_trap ? "( " : "");
    if (node->kind == SHELL_SUBSTITUTION)
        guard_list(guard, node, use);
    else
        guard_node(guard, node, use);
    insert(guard, node->end, drops_trap ? " )" : "");
}

static void guard_discarded(struct guard *guard, const struct shell_node *node, enum status_use use)
{
    insert(guard, node->start, " (");
    guard_under_trap(guard, node, use);
    insert(guard, node->end, " )");
}

static void guard_pipeline(struct guard *guard, const struct shell_node *pipeline,
                           enum status_use use)
{
    if (pipeline->negated)
        use = USE_TESTED;
    guard->pipes++;
    for (const struct shell_node *command = pipeline->first; command->next; command = command->next)
        guard_discarded(guard, command, use == USE_TESTED ? use : USE_DROPPED);
    guard->pipes--;
    guard_node(guard, pipeline->last, use);
}

/* A list with a question in it may rightly end in failure, so its other pipelines are checked one
 * by one. Any other list is checked as a whole. */
static void guard_and_or(struct guard *guard, const struct shell_node *and_or, enum status_use use)
{
    const struct shell_node *last_or = NULL;
    bool asks = and_or->last->negated;
    for (const struct shell_node *part = and_or->first; part->next; part = part->next) {
        last_or = part->before_or ? part : last_or;
        asks |= !part->before_or && is_question(part);
    }
    bool by_parts = asks && use == USE_DROPPED;
    for (const struct shell_node *part = and_or->first; part; part = part->next) {
        if (last_or && part->start <= last_or->start) {
            guard_node(guard, part, gives_up(last_or->next) ? USE_PASSED_ON : USE_TESTED);
        } else if (part->next ? is_question(part) : part->negated) {
            bool alone = part->first == last_command(part);
            guard_node(guard, part, alone ? USE_TESTED : USE_PASSED_ON);
        } else if (by_parts) {
            insert(guard, part->start, " { ");
            guard_node(guard, part, part->next ? USE_PASSED_ON : use);
            add_check(guard, part);
            buffer_puts(&guard->text, "; }");
        } else {
            guard_node(guard, part, part->next ? USE_PASSED_ON : use);
        }
    }
    if (by_parts && !and_or->next)
        insert(guard, and_or->end, " || : ");
    else if (!by_parts && use == USE_DROPPED)
        add_check(guard, and_or);
}

/* `solve; status=$?` may only record the status, so a crash still fails. After a compound command
 * or a list, a check that keeps the status could trigger `set -e` where the script would not. */
static void guard_before_status_test(struct guard *guard, const struct shell_node *and_or)
{
    guard_node(guard, and_or, USE_PASSED_ON);
    const struct shell_node *pipeline = and_or->first;
    if (pipeline->next || pipeline->negated || pipeline->last->kind != SHELL_SIMPLE)
        return;
    insert(guard, and_or->end, "; evenarm_check_crash ");
    put_label(guard, and_or);
}

static void guard_list(struct guard *guard, const struct shell_node *list, enum status_use use)
{
    bool was_suspended = guard->suspended;
    for (const struct shell_node *and_or = list->first; and_or; and_or = and_or->next) {
        const struct shell_node *command = and_or->first->first;
        const struct shell_node *name = shell_command_name(command);
        if (SHELL_WORD_IS(name, "set") && has_short_option(command, '+', "e"))
            guard->suspended = true;
        if (SHELL_WORD_IS(name, "set") &&
            (has_short_option(command, '-', "e") || mentions(command, "-o errexit")))
            guard->suspended = false;
        bool awaits_killed = guard->kills && SHELL_WORD_IS(name, "wait");
        if (guard->suspended || awaits_killed)
            continue;
        if (use == USE_TESTED && !and_or->background)
            guard_node(guard, and_or, use);
        else if (and_or->background && guard->checks_jobs && use != USE_TESTED)
            guard_discarded(guard, and_or, USE_DROPPED);
        else if (!and_or->background && tests_last_status(and_or->next))
            guard_before_status_test(guard, and_or);
        else if (!and_or->background)
            guard_node(guard, and_or, and_or->next ? USE_DROPPED : use);
    }
    guard->suspended = was_suspended;
}

static void guard_children(struct guard *guard, const struct shell_node *node, enum status_use use)
{
    for (const struct shell_node *child = node->first; child; child = child->next)
        guard_node(guard, child, use);
}

/* Whether it is bash's $(<file), which works only with nothing added. */
static bool reads_file(const struct shell_node *list)
{
    if (*list->start != '<')
        return false;
    const struct shell_node *command = list->first->first->first;
    return command->first->end == list->end;
}

static void guard_substitution(struct guard *guard, const struct shell_node *list,
                               enum status_use use)
{
    if (!list->first || reads_file(list))
        return;
    if (use == USE_TESTED)
        guard_under_trap(guard, list, use);
    else
        guard_under_trap(guard, list, is_question(list) ? USE_PASSED_ON : USE_DROPPED);
}

static void guard_node(struct guard *guard, const struct shell_node *node, enum status_use use)
{
    switch (node->kind) {
    case SHELL_CONDITION:
        guard_list(guard, node, USE_TESTED);
        break;
    case SHELL_BODY:
        guard_list(guard, node, use);
        break;
    case SHELL_LOOP_BODY:
        guard_list(guard, node, use == USE_TESTED ? use : USE_DROPPED);
        break;
    case SHELL_SUBSTITUTION:
        guard_substitution(guard, node, use);
        break;
    case SHELL_AND_OR:
        if (use == USE_TESTED)
            guard_children(guard, node, use);
        else
            guard_and_or(guard, node, use);
        break;
    case SHELL_PIPELINE:
        guard_pipeline(guard, node, use);
        break;
    case SHELL_FUNCTION:
        guard->pipes++;
        guard_children(guard, node, USE_PASSED_ON);
        guard->pipes--;
        break;
    case SHELL_SIMPLE:
        /* A lone assignment has the status of its substitution. */
        if (node->first == node->last && node->first->kind == SHELL_ASSIGNMENT &&
            node->first->first && node->first->first == node->first->last &&
            !reads_file(node->first->first))
            guard_list(guard, node->first->first, use);
        else
            guard_children(guard, node, use);
        break;
    case SHELL_COMPOUND:
        if (!shell_is_arithmetic(node))
            guard_children(guard, node, use);
        break;
    default:
        guard_children(guard, node, use);
    }
}

/* evenarm_check keeps an accepted status for `$?`, except under `set -e`. When it exits, it
 * empties evenarm_at, so that evenarm_report passes the failure on without a second message. */
static void put_functions(struct buffer *text, struct text_list exit_codes)
{
    SCOPED(buffer_release) struct buffer accepted = {0};
    buffer_putc(&accepted, '0');
    for (size_t i = 0; i < exit_codes.count; i++)
        buffer_printf(&accepted, "|%s", exit_codes.items[i]);
    buffer_printf(
        text,
        "evenarm_say() { printf 'evenarm: \"%%s\" ended with status %%s\\n' \"$2\" \"$1\" >&2"
        " || :; }; "
        "evenarm_check() { set -- \"$?\" \"$@\"; case $1 in %s|$3) "
        "case $- in *e*) return 0;; esac; return \"$1\";; esac; "
        "evenarm_at=; evenarm_say \"$@\"; exit \"$1\"; }; "
        "evenarm_check_crash() { set -- \"$?\" \"$1\"; case $1 in %s) ;; " CRASH_STATUSES
        ") evenarm_at=; evenarm_say \"$@\"; exit \"$1\";; esac; return \"$1\"; }; "
        "evenarm_report() { set -- \"$?\" \"$1\"; case $1 in %s|" SIGPIPE_STATUS
        ") return 0;; " CRASH_STATUSES
        ") ;; *) [ \"$2\" = any ] || [ -z \"$evenarm_at\" ] || return 0;; esac; "
        "[ -z \"$evenarm_at\" ] || evenarm_say \"$1\" \"$evenarm_at\"; kill -s USR2 $$; }; ",
        accepted.data, accepted.data, accepted.data);
}

static bool is_shell_line(const char *const *argv)
{
    return text_equal(argv[0], "/bin/sh") && text_equal(argv[1], "-c") && argv[2] && !argv[3];
}

const char *const *shell_guard(const char *const *argv, struct text_list exit_codes,
                               struct arena *arena)
{
    const struct shell_node *script = is_shell_line(argv) ? shell_parse(argv[2], arena) : NULL;
    if (!script)
        return argv;
    struct guard guard = {.copied = argv[2],
                          .accepts_failures = exit_codes.count > text_list_has(exit_codes, "0"),
                          .kills = SHELL_RUNS(script, "kill", "pkill", "killall")};
    guard.checks_jobs = SHELL_RUNS(script, "wait") && !guard.kills && !mentions(script, "$!") &&
                        !mentions(script, "${!}");
    guard_node(&guard, script, USE_PASSED_ON);
    if (guard.text.length == 0)
        return argv;
    SCOPED(buffer_release) struct buffer whole = {0};
    put_functions(&whole, exit_codes);
    buffer_printf(&whole, "%s%s", guard.text.data, guard.copied);
    buffer_release(&guard.text);
    const char **guarded = arena_alloc(arena, 4, sizeof *guarded);
    guarded[0] = argv[0];
    guarded[1] = argv[1];
    guarded[2] = arena_strdup(arena, whole.data);
    return guarded;
}

bool shell_guard_fired(const char *const *argv, int signal)
{
    return signal == SHELL_GUARD_SIGNAL && is_shell_line(argv);
}
