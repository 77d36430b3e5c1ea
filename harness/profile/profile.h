/* Takes the profile of a launch: profile_measure() in each rank, then profile_merge() over the
 * ranks' reports. These are the functions of a `struct launch_probe`. */
#ifndef EVENARM_HARNESS_PROFILE_PROFILE_H
#define EVENARM_HARNESS_PROFILE_PROFILE_H

#include "harness/measure/rank.h"
#include "schemas/util/string_map.h"

/* rank_profile.c: rank_measure() under perf and the MPI clock. Where perf is missing or refuses,
 * the program runs without it, and the profile's gap says what to install or set. */
bool profile_measure(struct host_context *host, const struct rank_task *task, struct record *report,
                     struct arena *arena, struct error *error);

/* sum.c: gives `record` the profile of all ranks. */
void profile_merge(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena);

/* Moves the profile of an extra launch into the record of the timed launch, with a warning for a
 * gap or for missing symbols. */
void profile_attach(const struct record *extra, struct record *record, struct arena *arena);

/* Sums the times of equal stacks. Start from `{.arena = ...}`. */
struct stack_table {
    struct string_map keys;
    struct profile_stack *stacks; /* numbered as `keys` */
    size_t capacity;
    struct arena *arena; /* gets the texts of the stacks */
};

void stack_table_add(struct stack_table *table, struct profile_stack stack);

/* Releases the table, and gives its stacks to the profile. */
void stack_table_finish(struct stack_table *table, struct launch_profile *profile);

/* samples.c: adds the samples in the output of `perf script` to `table`, and changes `text`. A
 * source file with a relative path is looked for in `directory`. */
#define SAMPLES_SCRIPT_OPTIONS "--fields=period,ip,dso", "--no-inline", "--show-lost-events"
void samples_read(char *text, double period_seconds, const char *directory,
                  struct stack_table *table);

#endif
