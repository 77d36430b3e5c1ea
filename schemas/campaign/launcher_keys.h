/* The `launcher` key of a site file or of an arm. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_LAUNCHER_KEYS_H
#define EVENARM_SCHEMAS_CAMPAIGN_LAUNCHER_KEYS_H

#include "schemas/yaml/yaml.h"

/* A launch with ranks is: outside... program <the cell's shape> arguments... inside... command.
 * A launch without ranks has no launcher, but keeps both wrappers. */
struct site_launcher {
    const char *kind; /* "srun", "openmpi", "intelmpi", "mpich" or "pals"; an arm may have none */
    const char *program; /* NULL for the kind's usual one */
    struct text_list arguments;
    struct text_list outside;
    struct text_list inside;
};

/* Reads a kind, or a map of the members. What `node` does not give stays as it is. */
bool launcher_keys_read(const struct yaml_node *node, struct arena *arena,
                        struct site_launcher *launcher, struct error *error);

/* Reads a list of words, or one line that is split at blanks, as `modules` and wrappers are. */
bool launcher_keys_read_words(const struct yaml_node *node, struct arena *arena,
                              struct text_list *words, struct error *error);

#endif
