/* A recursive-descent parser for the grammar in POSIX's "Shell Command Language". After an error
 * the parser stands at an empty text, so every loop ends without a check of its own. */
#include "schemas/campaign/shell_syntax.h"

#include "schemas/util/text.h"

#include <string.h>

enum {
    MAX_NESTING = 64,
    MAX_HERE_DOCUMENTS = 16, /* that begin on one line */
};

struct shell_parser {
    const char *next;
    struct arena *arena;
    bool failed;
    bool in_backquotes;
    int nesting;
    struct here_document {
        const char *delimiter;
        bool strips_tabs;
    } pending[MAX_HERE_DOCUMENTS];
    size_t pending_count;
};

static void parse_list(struct shell_parser *parser, struct shell_node *parent,
                       enum shell_kind kind);

static void fail(struct shell_parser *parser)
{
    parser->failed = true;
    parser->next = "";
}

static struct shell_node *add_node(struct shell_parser *parser, struct shell_node *parent,
                                   enum shell_kind kind)
{
    struct shell_node *node = arena_alloc(parser->arena, 1, sizeof *node);
    *node = (struct shell_node){.kind = kind, .start = parser->next, .end = parser->next};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    return node;
}

static bool take(struct shell_parser *parser, const char *text)
{
    bool found = strncmp(parser->next, text, strlen(text)) == 0;
    parser->next += found ? strlen(text) : 0;
    return found;
}

static void require(struct shell_parser *parser, const char *text)
{
    if (!take(parser, text))
        fail(parser);
}

static bool ends_word(const struct shell_parser *parser, char character)
{
    return strchr(" \t\n;&|<>()", character) || (character == '`' && parser->in_backquotes);
}

static bool at_keyword(const struct shell_parser *parser, const char *keyword)
{
    size_t length = strlen(keyword);
    return strncmp(parser->next, keyword, length) == 0 && ends_word(parser, parser->next[length]);
}

static bool take_keyword(struct shell_parser *parser, const char *keyword)
{
    return at_keyword(parser, keyword) && take(parser, keyword);
}

/* Skips a comment too, but not the line break after it. */
static void skip_blanks(struct shell_parser *parser)
{
    do
        parser->next += strspn(parser->next, " \t");
    while (take(parser, "\\\n"));
    if (*parser->next == '#')
        parser->next += strcspn(parser->next, parser->in_backquotes ? "\n`" : "\n");
}

static void skip_here_document(struct shell_parser *parser, struct here_document document)
{
    for (bool ended = false; !ended && *parser->next;) {
        parser->next += document.strips_tabs ? strspn(parser->next, "\t") : 0;
        size_t length = strcspn(parser->next, "\n");
        ended = strncmp(parser->next, document.delimiter, length) == 0 &&
                document.delimiter[length] == '\0';
        parser->next += length;
        take(parser, "\n");
    }
}

static void skip_lines(struct shell_parser *parser)
{
    for (skip_blanks(parser); take(parser, "\n"); skip_blanks(parser)) {
        for (size_t i = 0; i < parser->pending_count; i++)
            skip_here_document(parser, parser->pending[i]);
        parser->pending_count = 0;
    }
}

static void scan_piece(struct shell_parser *parser, struct shell_node *word, bool quoted);

static void scan_until(struct shell_parser *parser, struct shell_node *word, const char *closer,
                       bool quoted)
{
    if (++parser->nesting > MAX_NESTING)
        fail(parser);
    while (*parser->next && *parser->next != *closer) {
        if (*closer == ')' && take(parser, "("))
            scan_until(parser, word, ")", quoted);
        else
            scan_piece(parser, word, quoted);
    }
    require(parser, closer);
    parser->nesting--;
}

/* The shell removes backslashes between backquotes before it parses, so such a text is skipped. */
static void scan_backquotes(struct shell_parser *parser, struct shell_node *word)
{
    if (parser->next[strcspn(parser->next, "`\\")] == '`' && !parser->in_backquotes) {
        parser->in_backquotes = true;
        parse_list(parser, word, SHELL_SUBSTITUTION);
        parser->in_backquotes = false;
    } else {
        while (*parser->next && *parser->next != '`')
            parser->next += parser->next[0] == '\\' && parser->next[1] ? 2 : 1;
    }
    require(parser, "`");
}

/* Passes one character, or one quotation or expansion. */
static void scan_piece(struct shell_parser *parser, struct shell_node *word, bool quoted)
{
    if (take(parser, "\\")) {
        parser->next += *parser->next != '\0';
    } else if (!quoted && take(parser, "'")) {
        parser->next += strcspn(parser->next, "'");
        require(parser, "'");
    } else if (take(parser, "\"")) {
        scan_until(parser, word, "\"", true);
    } else if (take(parser, "$((")) {
        scan_until(parser, word, ")", true);
        require(parser, ")");
    } else if (take(parser, "$(")) {
        parse_list(parser, word, SHELL_SUBSTITUTION);
        require(parser, ")");
    } else if (take(parser, "${")) {
        scan_until(parser, word, "}", quoted);
    } else if (take(parser, "`")) {
        scan_backquotes(parser, word);
    } else {
        parser->next++;
    }
}

static struct shell_node *parse_word(struct shell_parser *parser, struct shell_node *parent,
                                     enum shell_kind kind)
{
    skip_blanks(parser);
    struct shell_node *word = add_node(parser, parent, kind);
    if (ends_word(parser, *parser->next))
        fail(parser);
    while (!ends_word(parser, *parser->next))
        scan_piece(parser, word, false);
    parent->end = word->end = parser->next;
    skip_blanks(parser);
    return word;
}

static void expect_here_document(struct shell_parser *parser, const struct shell_node *word,
                                 bool strips_tabs)
{
    if (parser->pending_count == MAX_HERE_DOCUMENTS)
        fail(parser);
    if (parser->failed)
        return;
    char *delimiter = arena_alloc(parser->arena, (size_t)(word->end - word->start) + 1, 1);
    parser->pending[parser->pending_count++] = (struct here_document){delimiter, strips_tabs};
    for (const char *next = word->start; next < word->end; next++)
        if (!strchr("'\"\\", *next))
            *delimiter++ = *next;
}

/* False if there is no redirection here. */
static bool parse_redirection(struct shell_parser *parser, struct shell_node *command)
{
    static const char *const operators[] = {"<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"};
    const char *after_number = parser->next + strspn(parser->next, "0123456789");
    if (*after_number != '<' && *after_number != '>')
        return false;
    parser->next = after_number;
    size_t found = 0;
    while (!take(parser, operators[found]))
        found++;
    const struct shell_node *word = parse_word(parser, command, SHELL_REDIRECTION);
    if (strncmp(operators[found], "<<", 2) == 0)
        expect_here_document(parser, word, operators[found][2] == '-');
    return true;
}

static void parse_if(struct shell_parser *parser, struct shell_node *command)
{
    do {
        parse_list(parser, command, SHELL_CONDITION);
        require(parser, "then");
        parse_list(parser, command, SHELL_BODY);
    } while (take_keyword(parser, "elif"));
    if (take_keyword(parser, "else"))
        parse_list(parser, command, SHELL_BODY);
    require(parser, "fi");
}

static void parse_loop_body(struct shell_parser *parser, struct shell_node *command)
{
    require(parser, "do");
    parse_list(parser, command, SHELL_LOOP_BODY);
    require(parser, "done");
}

static void parse_for(struct shell_parser *parser, struct shell_node *command)
{
    parse_word(parser, command, SHELL_WORD);
    skip_lines(parser);
    if (take_keyword(parser, "in"))
        for (skip_blanks(parser); !ends_word(parser, *parser->next);)
            parse_word(parser, command, SHELL_WORD);
    take(parser, ";");
    skip_lines(parser);
    parse_loop_body(parser, command);
}

static void parse_case(struct shell_parser *parser, struct shell_node *command)
{
    parse_word(parser, command, SHELL_WORD);
    skip_lines(parser);
    require(parser, "in");
    for (skip_lines(parser); *parser->next && !at_keyword(parser, "esac"); skip_lines(parser)) {
        take(parser, "(");
        do
            parse_word(parser, command, SHELL_WORD);
        while (take(parser, "|"));
        require(parser, ")");
        parse_list(parser, command, SHELL_BODY);
        take(parser, ";;");
    }
    require(parser, "esac");
}

/* False if no compound command begins here. */
static bool parse_compound(struct shell_parser *parser, struct shell_node *command)
{
    if (take(parser, "(") || take_keyword(parser, "{")) {
        parse_list(parser, command, SHELL_BODY);
        require(parser, *command->start == '(' ? ")" : "}");
    } else if (take_keyword(parser, "while") || take_keyword(parser, "until")) {
        parse_list(parser, command, SHELL_CONDITION);
        parse_loop_body(parser, command);
    } else if (take_keyword(parser, "if")) {
        parse_if(parser, command);
    } else if (take_keyword(parser, "for")) {
        parse_for(parser, command);
    } else if (take_keyword(parser, "case")) {
        parse_case(parser, command);
    } else {
        return false;
    }
    command->kind = SHELL_COMPOUND;
    command->end = parser->next;
    skip_blanks(parser);
    while (parse_redirection(parser, command))
        continue;
    return true;
}

/* Between bash's [[ and ]], operators belong to the test. */
static void parse_bash_test(struct shell_parser *parser, struct shell_node *command)
{
    while (!parser->failed && !SHELL_WORD_IS(parse_word(parser, command, SHELL_WORD), "]]"))
        parser->next += strspn(parser->next, " \t\n&|<>()");
}

static void parse_simple(struct shell_parser *parser, struct shell_node *command)
{
    bool named = at_keyword(parser, "[[");
    if (named)
        parse_bash_test(parser, command);
    for (;;) {
        if (parse_redirection(parser, command))
            continue;
        if (ends_word(parser, *parser->next))
            break;
        size_t name = text_identifier_length(parser->next);
        named |= name == 0 || parser->next[name] != '=';
        parse_word(parser, command, named ? SHELL_WORD : SHELL_ASSIGNMENT);
    }
    if (!command->first)
        fail(parser);
}

static void parse_command(struct shell_parser *parser, struct shell_node *parent)
{
    if (++parser->nesting > MAX_NESTING)
        fail(parser);
    skip_lines(parser);
    struct shell_node *command = add_node(parser, parent, SHELL_SIMPLE);
    if (!parse_compound(parser, command))
        parse_simple(parser, command);
    if (take(parser, "(")) {
        skip_blanks(parser);
        require(parser, ")");
        *command = (struct shell_node){.kind = SHELL_FUNCTION, .start = command->start};
        parse_command(parser, command);
    }
    parent->end = command->end;
    parser->nesting--;
}

static void parse_and_or(struct shell_parser *parser, struct shell_node *and_or)
{
    struct shell_node *pipeline = NULL;
    do {
        skip_lines(parser);
        pipeline = add_node(parser, and_or, SHELL_PIPELINE);
        pipeline->negated = take_keyword(parser, "!");
        do {
            parse_command(parser, pipeline);
            pipeline->before_or = take(parser, "||");
        } while (!pipeline->before_or && take(parser, "|"));
    } while (pipeline->before_or || take(parser, "&&"));
    and_or->end = pipeline->end;
}

static bool ends_list(const struct shell_parser *parser)
{
    static const char *const closers[] = {"then", "elif", "else", "fi", "do",
                                          "done", "esac", "}",    NULL};
    for (size_t i = 0; closers[i]; i++)
        if (at_keyword(parser, closers[i]))
            return true;
    return strchr(parser->in_backquotes ? ");`" : ");", *parser->next);
}

static void parse_list(struct shell_parser *parser, struct shell_node *parent, enum shell_kind kind)
{
    skip_lines(parser);
    struct shell_node *list = add_node(parser, parent, kind);
    for (bool more = true; more && !ends_list(parser); skip_lines(parser)) {
        struct shell_node *and_or = add_node(parser, list, SHELL_AND_OR);
        parse_and_or(parser, and_or);
        list->end = and_or->end;
        and_or->background = take(parser, "&");
        more = and_or->background || *parser->next == '\n';
        if (!more && strncmp(parser->next, ";;", 2) != 0)
            more = take(parser, ";");
    }
}

const struct shell_node *shell_parse(const char *script, struct arena *arena)
{
    struct shell_parser parser = {.next = script, .arena = arena};
    struct shell_node root = {0};
    parse_list(&parser, &root, SHELL_BODY);
    return parser.failed || *parser.next ? NULL : root.first;
}

const struct shell_node *shell_command_name(const struct shell_node *command)
{
    const struct shell_node *word = command->kind == SHELL_SIMPLE ? command->first : NULL;
    while (word && word->kind != SHELL_WORD)
        word = word->next;
    return word;
}

bool shell_is_arithmetic(const struct shell_node *command)
{
    return command->kind == SHELL_COMPOUND && strncmp(command->start, "((", 2) == 0 &&
           strncmp(command->end - 2, "))", 2) == 0;
}

bool shell_word_in(const struct shell_node *word, const char *const *texts)
{
    for (; word && *texts; texts++)
        if (strlen(*texts) == (size_t)(word->end - word->start) &&
            strncmp(word->start, *texts, strlen(*texts)) == 0)
            return true;
    return false;
}

bool shell_runs_any(const struct shell_node *node, const char *const *names)
{
    for (const struct shell_node *child = node->first; child; child = child->next)
        if (shell_runs_any(child, names))
            return true;
    return shell_word_in(shell_command_name(node), names);
}
