/* One launch of one arm: first as a plan, which starts nothing, then as a record. */
#ifndef EVENARM_HARNESS_LAUNCH_LAUNCH_H
#define EVENARM_HARNESS_LAUNCH_LAUNCH_H

#include "harness/build/build.h"
#include "harness/launch/launcher.h"
#include "schemas/campaign/scope.h"
#include "schemas/run/run_folder.h"

/* What all launches of a run share. */
struct launch_setting {
    const struct campaign *campaign;
    const struct builds *builds;
    const struct site *site;         /* may be NULL */
    const struct launcher *launcher; /* for launches with ranks */
    struct site_launcher wrapping;
    const char *own_program; /* evenarm's path, and its folder */
    const char *own_folder;
    const char *run_folder; /* absolute */
    const char *allocation;
    int granted_nodes; /* by the scheduler; 0 outside a job */
    bool uses_scratch;
};

/* Fills in what follows from the campaign, the site and our own environment, with texts in `arena`.
 * `builds`, `run_folder` and `allocation` are left to the caller. */
bool launch_setting_init(struct launch_setting *setting, const struct campaign *campaign,
                         const struct site *site, struct arena *arena, struct error *error);

/* Asks the launcher for its version line, which is NULL if it gives none. Without a site, the
 * answer also decides whose mpirun this is. It is bad input if there is no such program. */
bool launch_setting_probe(struct launch_setting *setting, struct arena *arena, const char **version,
                          struct error *error);

/* A cell, on the nodes that it got. */
struct launch_cell {
    struct campaign_cell cell;
    size_t index;
    int nodes;        /* to tell the launcher; 0 for none */
    const char *work; /* a folder for whatever need not outlast a launch */
};

bool launch_cell_spec(const struct launch_setting *setting, size_t index, struct arena *arena,
                      struct launch_cell *cell, struct error *error);

struct launch_spec {
    struct scope scope;
    struct shape shape;
    struct rank_spec order;
    const struct launcher *launcher;
    struct text_list prefix; /* launcher and wrappers; empty if the program is started directly */
    struct words variables;  /* "NAME=value", for all that the launch gets beyond our own */
    const char *log;         /* relative to the run folder, without its ending */
};

/* One plan for each arm, by the arm's index, in `arena`. They are made together because their
 * environments are padded to one size: that size moves the stack, and with it the speed. */
struct launch_spec *launch_spec_rep(const struct launch_setting *setting,
                                    const struct launch_cell *cell, int rep, struct arena *arena,
                                    struct error *error);

/* Puts evenarm's own folder at the head of PATH. */
void launch_lead_path(struct environment *variables, const char *own_folder);

/* Our own environment with the plan's variables. Check its `failed`, and release it. */
struct environment launch_environment(const struct launch_spec *plan);

/* Runs it, and fills in all of the record but its run, position and invocation, in `arena`. A
 * launch that fails is a record that says so; false is for our own troubles, and for an interrupt.
 */
bool launch_run(const struct launch_setting *setting, struct host_context *host_context,
                const struct launch_spec *plan, struct record *record, struct arena *arena,
                struct error *error);

/* A hash of all that the campaign gives an arm besides its files, alike in every rep. `program` is
 * the first file of its identity. */
bool launch_invocation(const struct launch_spec *plan, const char *program, struct digest *digest,
                       struct error *error);

#endif
