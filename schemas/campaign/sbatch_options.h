/* Raw options of sbatch, as a site file or a cell lists them under `sbatch`. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_SBATCH_OPTIONS_H
#define EVENARM_SCHEMAS_CAMPAIGN_SBATCH_OPTIONS_H

#include "schemas/yaml/yaml.h"

enum sbatch_owner {
    SBATCH_OF_SITE,
    SBATCH_OF_CELL, /* may also choose a partition, for which a campaign has no key */
};

/* Appends the lines of `node`, which may be NULL, to `options`. Refuses an option that would hide a
 * job from evenarm, or bypass the check that the job fits the site. */
bool sbatch_options_read(const struct yaml_node *node, enum sbatch_owner owner, struct arena *arena,
                         struct text_list *options, struct error *error);

/* `first`, then `second`. The result may share its items with either. */
struct text_list sbatch_options_join(struct text_list first, struct text_list second,
                                     struct arena *arena);

/* The last partition that the options name, for the caller to free, or NULL. */
char *sbatch_options_partition(struct text_list options);

#endif
