/* Declarations private to schemas/campaign. A function with an `error` returns false on bad input,
 * reported with file, line and column. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_INTERNAL_H
#define EVENARM_SCHEMAS_CAMPAIGN_INTERNAL_H

#include "schemas/campaign/campaign.h"

/* Keys that the top of the campaign gives as defaults for its arms, and for its cells. */
#define ARM_DEFAULT_KEYS                                                                    \
    "command", "directory", "setup", "prepare", "conclude", "cleanup", "repository", "ref", \
        "patches", "working_tree", "build", "build_env", "test", "exit_codes", "identity",  \
        "inputs"
#define CELL_DEFAULT_KEYS                                                              \
    "nodes", "ranks", "ranks_per_node", "threads", "pin", "timeout", "time", "memory", \
        "memory_per_cpu", "gpus_per_node", "sbatch"

enum {
    MAX_NODES = 1000000,
    MAX_RANKS = 100000000,
    MAX_THREADS = 65536,
    MAX_GPUS = 1024,
    BYTES_PER_STEP = 64, /* each 64 bytes of a text add one step to the work limits */
};

/* Each reads its keys from `campaign->root`, and allocates in the campaign's arena. */
bool campaign_read_arms(struct campaign *campaign, struct error *error);
bool campaign_read_cells(struct campaign *campaign, struct error *error);
bool campaign_read_measures(struct campaign *campaign, struct error *error);

/* Checks that every {variable} has a value wherever it is used. Call it after the readers. */
bool campaign_check_variables(const struct campaign *campaign, struct error *error);

/* Readers in the manner of yaml.h, for values that several sections have. */
bool campaign_value_read_name(const struct yaml_node *node, const char **name, struct error *error);
bool campaign_value_read_pin(const struct yaml_node *node, enum pin_policy *pin,
                             struct error *error);
bool campaign_value_read_settings(const struct yaml_node *node, struct arena *arena,
                                  struct settings *settings, struct error *error);
bool campaign_value_read_texts(const struct yaml_node *node, struct arena *arena,
                               struct text_list *texts, struct error *error);

/* Checks that a name is not empty, not too long, and free of control characters. */
bool campaign_value_check_name(const char *name, struct place place, struct error *error);

/* Checks that a list or a map, which may be NULL, has at most `limit` entries. */
bool campaign_value_check_count(const struct yaml_node *node, size_t limit, struct error *error);

/* For messages: `cell "2x8"`, or `a cell` if the map gives no name. */
struct entry_label {
    char text[CAMPAIGN_MAX_NAME_BYTES + 32];
};
struct entry_label campaign_value_describe(const char *kind, const struct yaml_node *map);

/* Reads a command: a list of words, or a text to split. A NULL node leaves `*line` alone; an empty
 * list empties it. */
bool command_line_read(const struct yaml_node *node, struct arena *arena, struct command_line *line,
                       struct error *error);

/* A run of literal text, or one {variable}, of a template. scope.h states the syntax. */
struct template_piece {
    bool is_variable;
    const char *text; /* literal text or a variable's name; not terminated */
    size_t length;
};

/* Takes the next piece and moves `*rest` past it. False at the end. */
bool template_next(const char **rest, struct template_piece *piece);

bool template_mentions(const char *template, const char *name);

/* The limit on a regular expression, with counted repeats expanded as regcomp() does. */
enum {
    PATTERN_MAX_BYTES = 2000
};

/* Checks, in linear time, that `pattern` is within the limit and holds nothing that would silently
 * mean something else than it does in Perl or Python. */
bool pattern_check(const char *pattern, struct place place, struct error *error);

/* Checks that regcomp() accepts `pattern`. That can take very long, so it is done only for a
 * campaign that is loaded from a file, not for the frozen one in a run folder. */
bool pattern_check_syntax(const char *pattern, struct place place, struct error *error);

#endif
