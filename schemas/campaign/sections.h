/* The parts of the campaign's loader. Each reads its keys from `campaign->root`. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_SECTIONS_H
#define EVENARM_SCHEMAS_CAMPAIGN_SECTIONS_H

#include "schemas/campaign/campaign.h"

/* Keys that the top of the campaign gives as defaults for its arms, and for its cells. */
#define ARM_DEFAULT_KEYS                                                                    \
    "command", "directory", "setup", "prepare", "conclude", "cleanup", "repository", "ref", \
        "patches", "working_tree", "build", "build_env", "test", "identity"
#define CELL_DEFAULT_KEYS                                                              \
    "nodes", "ranks", "ranks_per_node", "threads", "pin", "timeout", "time", "memory", \
        "memory_per_cpu"

enum {
    MAX_NODES = 1000000,
    MAX_RANKS = 100000000,
    MAX_THREADS = 65536,
    BYTES_PER_STEP = 64, /* a long text counts as several values against the limits on work */
};

bool arms_read(struct campaign *campaign, struct error *error);
bool cells_read(struct campaign *campaign, struct error *error);
bool measures_read(struct campaign *campaign, struct error *error);

/* Checks that every {variable} has a value wherever it is used. Comes last. */
bool variables_check(const struct campaign *campaign, struct error *error);

/* Readers in the manner of yaml.h, for values that several sections have. */
bool value_read_name(const struct yaml_node *node, const char **name, struct error *error);
bool value_read_pin(const struct yaml_node *node, enum pin_policy *pin, struct error *error);
bool value_read_settings(const struct yaml_node *node, struct arena *arena,
                         struct settings *settings, struct error *error);
bool value_read_texts(const struct yaml_node *node, struct arena *arena, struct text_list *texts,
                      struct error *error);

/* Of an arm, a cell or the campaign: not empty, not too long, and on one line. */
bool value_check_name(const char *name, struct place place, struct error *error);

/* That a list or a map, which may be NULL, has at most `limit` entries. */
bool value_check_count(const struct yaml_node *node, size_t limit, struct error *error);

/* For messages: `cell "2x8"`, or `a cell` if the map gives no name. */
struct description {
    char text[CAMPAIGN_MAX_NAME_BYTES + 32];
};
struct description value_describe(const char *kind, const struct yaml_node *map);

#endif
