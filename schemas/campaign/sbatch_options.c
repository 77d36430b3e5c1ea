#include "schemas/campaign/sbatch_options.h"

#include "schemas/util/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct refused_option {
    const char *name;
    char letter;
    const char *advice;
};

/* With these, a job would be lost, would not run, or would share its nodes. */
static const struct refused_option breaking[] = {
    {"--job-name", 'J', "evenarm finds its jobs by their names"},
    {"--dependency", 'd', "evenarm chains the jobs itself"},
    {"--array", 'a', "each cell is one job"},
    {"--wait", 'W', "use 'evenarm submit --wait'"},
    {"--wrap", 0, "give \"command\" in the campaign"},
    {"--test-only", 0, "use 'evenarm submit --dry-run'"},
    {"--clusters", 'M', "set SLURM_CLUSTERS, which all of Slurm's commands heed"},
    {"--oversubscribe", 's', "a cell needs its nodes to itself"},
    {NULL, 0, NULL},
};

/* These would override what evenarm requests. */
static const struct refused_option overriding[] = {
    {"--output", 'o', "logs are kept in the run folder"},
    {"--error", 'e', "logs are kept in the run folder"},
    {"--nodes", 'N', "give \"nodes\" in the campaign"},
    {"--ntasks", 'n', "give \"ranks\" in the campaign, or \"cores\" for a stage"},
    {"--ntasks-per-node", 0, "give \"ranks_per_node\" in the campaign"},
    {"--cpus-per-task", 'c', "give \"threads\" in the campaign, or \"cores\" for a stage"},
    {"--time", 't', "use the key \"time\""},
    {"--partition", 'p', "use the key \"partition\""},
    {"--mem", 0, "use the key \"memory\""},
    {"--mem-per-cpu", 0, "use the key \"memory_per_cpu\""},
    {NULL, 0, NULL},
};

static const struct refused_option overriding_aliases[] = {
    {"--tasks-per-node", 0, "give \"ranks_per_node\" in the campaign"},
    {NULL, 0, NULL},
};

/* Returns the start of the word after the one at `at`, or the end of the line. */
static const char *next_word(const char *at)
{
    char quote = 0;
    for (; *at && (quote || *at != ' '); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at + strspn(at, " ");
}

enum option_spelling {
    SPELLING_FULL,
    SPELLING_ANY, /* sbatch also takes the beginning of a long option */
};

/* A short option may have its value attached. */
static bool option_is(const char *word, const char *name, char letter,
                      enum option_spelling spelling)
{
    word += strspn(word, "\"'");
    size_t length = strcspn(word, " =\"'");
    if (length > 2 && strncmp(word, name, length) == 0)
        return spelling == SPELLING_ANY || !name[length];
    return letter && word[0] == '-' && word[1] == letter;
}

static bool is_partition(const char *word)
{
    return option_is(word, "--partition", 'p', SPELLING_ANY);
}

static bool check_word(const char *word, const struct refused_option *refused,
                       enum option_spelling spelling, struct place place, struct error *error)
{
    for (; refused->name; refused++)
        if (option_is(word, refused->name, refused->letter, spelling))
            return error_at(error, place, "%s cannot be a raw option: %s", refused->name,
                            refused->advice);
    return true;
}

/* Site files could always override a request under another spelling, so they still may. */
static bool check_override(const char *word, enum sbatch_owner owner, struct place place,
                           struct error *error)
{
    if (owner == SBATCH_OF_SITE)
        return check_word(word, overriding, SPELLING_FULL, place, error);
    return is_partition(word) || (check_word(word, overriding, SPELLING_ANY, place, error) &&
                                  check_word(word, overriding_aliases, SPELLING_ANY, place, error));
}

static bool check_line(const char *line, enum sbatch_owner owner, struct place place,
                       struct error *error)
{
    for (const char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            return error_at(error, place, "\"sbatch\" must be one line, without tabs");
    if (line[0] != '-')
        return error_at(error, place, "expected an option of sbatch, such as --constraint=ib");
    for (const char *word = line; *word; word = next_word(word))
        if (!check_word(word, breaking, SPELLING_ANY, place, error) ||
            !check_override(word, owner, place, error))
            return false;
    return true;
}

bool sbatch_options_read(const struct yaml_node *node, enum sbatch_owner owner, struct arena *arena,
                         struct text_list *options, struct error *error)
{
    static const char directive[] = "#SBATCH";
    struct yaml_items items = yaml_items(node);
    const char **lines = arena_alloc(arena, items.count + 1, sizeof *lines);
    for (size_t i = 0; i < items.count; i++) {
        const struct yaml_node *item = &items.items[i];
        const char *line = "";
        if (item->kind == YAML_SCALAR && !*item->text)
            return error_at(error, item->place,
                            "an empty option; # begins a comment in YAML, so leave #SBATCH out");
        if (!yaml_text(item, &line, error))
            return false;
        if (strncmp(line, directive, strlen(directive)) == 0)
            line += strlen(directive);
        lines[i] = line + strspn(line, " ");
        if (!check_line(lines[i], owner, item->place, error))
            return false;
    }
    *options = sbatch_options_join(*options, (struct text_list){lines, items.count}, arena);
    return true;
}

struct text_list sbatch_options_join(struct text_list first, struct text_list second,
                                     struct arena *arena)
{
    if (first.count == 0 || second.count == 0)
        return first.count ? first : second;
    const char **all = arena_alloc(arena, first.count + second.count + 1, sizeof *all);
    memcpy(all, first.items, first.count * sizeof *all);
    memcpy(all + first.count, second.items, second.count * sizeof *all);
    return (struct text_list){all, first.count + second.count};
}

char *sbatch_options_partition(struct text_list options)
{
    const char *value = NULL;
    for (size_t i = 0; i < options.count; i++) {
        for (const char *word = options.items[i]; *word; word = next_word(word)) {
            if (!is_partition(word))
                continue;
            value = word[1] == 'p' ? word + 2 : word + strcspn(word, " =");
            value += strspn(value, " =\"'");
        }
    }
    return value ? string_format("%.*s", (int)strcspn(value, " \"'"), value) : NULL;
}
