#include "schemas/campaign/internal.h"

#include <string.h>

#define BLANKS " \t\n"

enum split {
    SPLIT_DONE,
    SPLIT_NEEDS_SHELL,
    SPLIT_OPEN_QUOTE,
};

static bool is_builtin_or_assignment(const char *word)
{
    static const char *const names[] = {
        ".",    ":",      "!",      "{",     "alias", "case", "cd",    "command", "eval",
        "exec", "exit",   "export", "for",   "if",    "read", "set",   "source",  "trap",
        "type", "ulimit", "umask",  "unset", "until", "wait", "while", NULL,
    };
    if (text_index(names, word) >= 0)
        return true;
    size_t name = text_identifier_length(word);
    return name > 0 && word[name] == '=';
}

/* Copies one word without its quotes from `*text` to `*out`, and advances both. */
static enum split split_word(const char **text, char **out)
{
    const char *next = *text;
    char quote = 0;
    if (*next == '#' || *next == '~')
        return SPLIT_NEEDS_SHELL;
    for (; *next && (quote || (*next != ' ' && *next != '\t')); next++) {
        if (quote ? *next == quote : *next == '\'' || *next == '"') {
            quote = (char)(quote ? 0 : *next);
            continue;
        }
        if (quote != '\'' && strchr(quote ? "$`" : "|&;<>()$`*?[\n", *next))
            return SPLIT_NEEDS_SHELL;
        if (quote != '\'' && *next == '\\' && next[1] == '\n')
            return SPLIT_NEEDS_SHELL;
        if (quote != '\'' && *next == '\\' && next[1] && (!quote || strchr("$`\"\\", next[1])))
            next++;
        *(*out)++ = *next;
    }
    *(*out)++ = '\0';
    *text = next;
    return quote ? SPLIT_OPEN_QUOTE : SPLIT_DONE;
}

/* Splits `text` into words as a shell would, so that no shell stands between the harness and the
 * program. Text that needs one (pipes, redirections, globs, $, built-ins) becomes a script. An
 * empty text or an open quote is bad input at `place`. */
static bool split_command(const char *text, struct place place, struct arena *arena,
                          struct command_line *line, struct error *error)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    if (length == 0)
        return error_at(error, place, "the command is empty");
    const char *script = arena_strndup(arena, text, length);
    char *out = arena_alloc(arena, length + 1, 1);
    const char **words = arena_alloc(arena, length / 2 + 3, sizeof *words);

    *line = (struct command_line){.words = words, .place = place, .text = script};
    enum split split = SPLIT_DONE;
    const char *rest = script;
    do {
        words[line->count++] = out;
        split = split_word(&rest, &out);
        rest += strspn(rest, " \t");
    } while (split == SPLIT_DONE && *rest);
    if (split == SPLIT_OPEN_QUOTE)
        return error_at(error, place, "a quote is left open in the command %s", script);
    if (split == SPLIT_DONE && !is_builtin_or_assignment(words[0]))
        return true;
    /* The harness adds finer checks when it runs the script. This one is part of released hashes.
     */
    words[0] = strchr(script, '\n') ? arena_printf(arena, "set -e\n%s", script) : script;
    words[1] = NULL;
    line->count = 1;
    line->shell = true;
    return true;
}

bool command_line_read(const struct yaml_node *node, struct arena *arena, struct command_line *line,
                       struct error *error)
{
    if (!node)
        return true;
    if (node->kind != YAML_LIST) {
        const char *text = NULL;
        return yaml_text(node, &text, error) &&
               split_command(text, node->place, arena, line, error);
    }
    struct text_list words = {0};
    if (!yaml_texts(node, arena, &words, error))
        return false;
    *line = (struct command_line){.words = words.items, .count = words.count, .place = node->place};
    return true;
}
