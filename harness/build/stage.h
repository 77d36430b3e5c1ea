/* stage.c: the state and the steps that the stages of build.h share. */
#ifndef EVENARM_HARNESS_BUILD_STAGE_H
#define EVENARM_HARNESS_BUILD_STAGE_H

#include "harness/build/build.h"
#include "harness/build/sources.h"

struct builds {
    const struct campaign *campaign;
    struct build_options options; /* with the cache located, if there is anything to build */
    struct resolved_source *sources;
    const char **trees;    /* one for each arm, like `sources` */
    bool resolved_earlier; /* `sources` were read from builds.json */
    struct arena arena;
};

/* An arm's `build` or `test`, ready to start. */
struct stage_command {
    char **argv;
    char **env;
    const char *folder;
};

/* `tree` is NULL for an arm that is not built from git. */
bool stage_expand(const struct builds *builds, size_t arm, const struct command_line *line,
                  const char *tree, struct arena *arena, struct stage_command *command,
                  struct error *error);

/* Appends the variables and the words as one shell command; equal texts mean equal commands. */
void stage_put_command(struct buffer *text, const struct stage_command *command);

/* Runs the command with its output in logs/`stage`-aNN.log. A failure is an error of `status`. */
bool stage_run(struct builds *builds, size_t arm, const char *stage,
               const struct stage_command *command, enum status status, struct error *error);

/* The path of the arm's cache entry on this machine; NULL on failure. */
const char *stage_cache_entry(const struct builds *builds, size_t arm, struct arena *arena,
                              struct error *error);

/* Where the arm's `repository` folder lies inside the build in `folder`. */
const char *stage_tree(const struct resolved_source *resolved, const char *folder,
                       struct arena *arena);

/* "main (3fa94c1e07) with 2 patches", or "the working tree on 3fa94c1e07". */
struct source_text {
    char text[CAMPAIGN_MAX_NAME_BYTES + 64];
};
struct source_text stage_describe_source(const struct builds *builds, size_t arm);

/* Writes the outcome of an arm's stage to builds.json. Returns `passed`, or false if the write
 * fails. */
bool stage_save_outcome(struct builds *builds, size_t arm, bool passed, struct error *error);

#endif
