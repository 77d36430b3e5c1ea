#include "schemas/campaign/scope.h"

#include "schemas/campaign/internal.h"
#include "schemas/util/array.h"

#include <stdio.h>
#include <string.h>

static const char *format_int(int number, struct scope_spare *spare)
{
    snprintf(spare->text, sizeof spare->text, "%d", number);
    return spare->text;
}

static const char *lookup_shape(const struct scope *scope, const char *name,
                                struct scope_spare *spare)
{
    struct shape shape = scope->arm ? campaign_shape(scope->arm, scope->cell) : scope->cell->shape;
    int nodes = shape.nodes ? shape.nodes : 1;
    int ranks = shape.ranks ? shape.ranks : 1;
    if (strcmp(name, "nodes") == 0)
        return format_int(nodes, spare);
    if (strcmp(name, "ranks") == 0)
        return format_int(ranks, spare);
    if (strcmp(name, "ranks_per_node") == 0)
        return format_int((ranks + nodes - 1) / nodes, spare);
    if (strcmp(name, "threads") == 0)
        return format_int(shape.threads ? shape.threads : 1, spare);
    if (strcmp(name, "gpus_per_node") == 0)
        return format_int(shape.gpus_per_node, spare);
    return NULL;
}

const char *scope_lookup(const struct scope *scope, const char *name, struct scope_spare *spare)
{
    const struct campaign_arm *arm = scope->arm;
    const struct campaign_cell *cell = scope->cell;
    const char *value = arm ? settings_get(arm->vars, name) : NULL;
    if (!value && cell)
        value = settings_get(cell->vars, name);
    if (!value)
        value = settings_get(scope->campaign->vars, name);
    if (value)
        return value;
    const struct setting built_in[] = {
        {.name = "arm", .value = arm ? arm->name : NULL},
        {.name = "binary", .value = arm ? arm->binary : NULL},
        {.name = "cell", .value = cell ? cell->name : NULL},
        {.name = "here", .value = scope->campaign->folder},
        {.name = "tree", .value = scope->tree ? scope->tree : scope->campaign->folder},
        {.name = "out", .value = scope->out},
        {.name = "result", .value = scope->result},
        {.name = "scratch", .value = scope->scratch},
    };
    for (size_t i = 0; i < ARRAY_COUNT(built_in); i++)
        if (strcmp(name, built_in[i].name) == 0)
            return built_in[i].value;
    if (!cell)
        return NULL;
    return strcmp(name, "rep") == 0 ? format_int(scope->rep, spare)
                                    : lookup_shape(scope, name, spare);
}

/* The shell's quoting state after the script text so far. It is a stack, because command
 * substitutions nest and quoting starts afresh in each. */
struct quoting {
    char open[64]; /* ' " ( or #, innermost last */
    size_t depth;
    char previous;
};

static char innermost(const struct quoting *quoting)
{
    return (char)(quoting->depth ? quoting->open[quoting->depth - 1] : '(');
}

static void follow_quoting(struct quoting *quoting, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char inside = innermost(quoting);
        char previous = quoting->previous;
        bool escaped = previous == '\\' && inside != '\'' && inside != '#';
        quoting->previous = (char)(escaped ? 'x' : text[i]);
        if (escaped)
            continue;
        bool closes = text[i] == (inside == '(' ? ')' : inside == '#' ? '\n' : inside);
        bool opens = inside == '"' && text[i] == '(' && previous == '$';
        if (inside == '(')
            opens = strchr("'\"(", text[i]) || (text[i] == '#' && strchr(" \t\n;", previous));
        if (closes && quoting->depth > 0)
            quoting->depth--;
        else if (opens && quoting->depth < sizeof quoting->open)
            quoting->open[quoting->depth++] = text[i];
    }
}

struct template_expansion {
    const struct scope *scope;
    struct buffer text;
    size_t total; /* over the texts of one command or environment */
    bool shell;
    struct quoting quoting;
    struct buffer assignments;
    int assigned;
};

static bool is_shell_literal(const char *value)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
    return *value && !value[strspn(value, plain)];
}

/* A value that a shell could read as syntax is passed in a shell variable, so that it is never
 * executed, even if follow_quoting() misjudged the context. */
static void put_shell_value(struct template_expansion *expansion, const char *value)
{
    expansion->quoting.previous = 'x';
    if (is_shell_literal(value)) {
        buffer_puts(&expansion->text, value);
        return;
    }
    int number = ++expansion->assigned;
    buffer_printf(&expansion->assignments, "evenarm_%d=", number);
    buffer_put_shell_word(&expansion->assignments, value);
    buffer_puts(&expansion->assignments, "; ");
    char inside = innermost(&expansion->quoting);
    const char *before = inside == '"' ? "" : inside == '\'' ? "'\"" : "\"";
    const char *after = inside == '\'' ? "\"'" : before;
    buffer_printf(&expansion->text, "%s${evenarm_%d}%s", before, number, after);
}

static bool put_piece(struct template_expansion *expansion, struct template_piece piece,
                      struct error *error)
{
    if (!piece.is_variable) {
        buffer_add(&expansion->text, piece.text, piece.length);
        follow_quoting(&expansion->quoting, piece.text, expansion->shell ? piece.length : 0);
        return true;
    }
    char name[CAMPAIGN_MAX_NAME_BYTES + 2];
    struct scope_spare spare;
    snprintf(name, sizeof name, "%.*s", (int)piece.length, piece.text);
    const char *value = scope_lookup(expansion->scope, name, &spare);
    if (!value)
        return error_set(error, STATUS_BAD_INPUT, "{%s} has no value here", name);
    if (expansion->shell)
        put_shell_value(expansion, value);
    else
        buffer_puts(&expansion->text, value);
    return true;
}

/* `prefix` is put in front as it is. */
static char *expand(struct template_expansion *expansion, const char *prefix, const char *template,
                    struct arena *arena, struct error *error)
{
    bool ok = true;
    size_t before = expansion->total;
    for (struct template_piece piece; ok && template_next(&template, &piece);) {
        ok = put_piece(expansion, piece, error);
        expansion->total = before + expansion->text.length + expansion->assignments.length;
        if (ok && expansion->total > SCOPE_MAX_BYTES)
            ok = error_at(error, (struct place){.file = expansion->scope->campaign->path},
                          "variables make a text longer than the limit of %d MiB",
                          SCOPE_MAX_BYTES >> 20);
    }
    char *text = NULL;
    if (ok)
        text = arena_printf(arena, "%s%s%s", prefix, buffer_text(&expansion->assignments),
                            buffer_text(&expansion->text));
    buffer_release(&expansion->text);
    buffer_release(&expansion->assignments);
    return text;
}

char *scope_expand(const struct scope *scope, const char *template, struct arena *arena,
                   struct error *error)
{
    return expand(&(struct template_expansion){.scope = scope}, "", template, arena, error);
}

char **scope_command(const struct scope *scope, const struct command_line *line,
                     struct arena *arena, struct error *error)
{
    struct template_expansion expansion = {.scope = scope, .shell = line->shell};
    char **argv = arena_alloc(arena, line->count + 3, sizeof *argv);
    size_t count = 0;
    if (line->shell) {
        argv[count++] = arena_strdup(arena, "/bin/sh");
        argv[count++] = arena_strdup(arena, "-c");
    }
    for (size_t i = 0; i < line->count; i++) {
        argv[count] = expand(&expansion, "", line->words[i], arena, error);
        if (!argv[count++])
            return NULL;
    }
    return argv;
}

static char **expand_layers(const struct scope *scope, const struct settings *layers,
                            size_t layer_count, struct arena *arena, struct error *error)
{
    size_t most = 1;
    for (size_t i = 0; i < layer_count; i++)
        most += layers[i].count;
    char **entries = arena_alloc(arena, most, sizeof *entries);
    struct template_expansion expansion = {.scope = scope};
    size_t count = 0;
    for (size_t i = 0; i < layer_count; i++) {
        for (size_t j = 0; j < layers[i].count; j++) {
            const struct setting *setting = &layers[i].items[j];
            size_t later = i + 1;
            while (later < layer_count && !settings_get(layers[later], setting->name))
                later++;
            if (later < layer_count)
                continue;
            char prefix[CAMPAIGN_MAX_NAME_BYTES + 2];
            snprintf(prefix, sizeof prefix, "%s=", setting->name);
            entries[count] = expand(&expansion, prefix, setting->value, arena, error);
            if (!entries[count++])
                return NULL;
        }
    }
    return entries;
}

char **scope_environment(const struct scope *scope, struct arena *arena, struct error *error)
{
    struct settings layers[] = {
        scope->campaign->env,
        scope->cell ? scope->cell->env : (struct settings){0},
        scope->arm->env,
    };
    return expand_layers(scope, layers, ARRAY_COUNT(layers), arena, error);
}

char **scope_build_environment(const struct scope *scope, struct arena *arena, struct error *error)
{
    return expand_layers(scope, &scope->arm->build_env, 1, arena, error);
}

char *scope_directory(const struct scope *scope, struct arena *arena, struct error *error)
{
    const char *template = scope->arm->directory;
    char *path = scope_expand(scope, template ? template : "{here}", arena, error);
    if (!path || path[0] == '/')
        return path;
    return arena_printf(arena, "%s/%s", scope->campaign->folder, path);
}

static bool node_mentions(const struct yaml_node *node, const char *name)
{
    for (size_t i = 0; i < node->count; i++)
        if (node_mentions(&node->items[i], name))
            return true;
    return template_mentions(node->text, name);
}

bool campaign_mentions(const struct campaign *campaign, const char *name)
{
    return node_mentions(campaign->root, name);
}
