/* One launch of one arm. launch_spec_rep() works out its command and environment, and starts
 * nothing. launch_run() runs it and gives a record. */
#ifndef EVENARM_HARNESS_LAUNCH_LAUNCH_H
#define EVENARM_HARNESS_LAUNCH_LAUNCH_H

#include "harness/build/build.h"
#include "harness/launch/launcher.h"
#include "harness/launch/own_copy.h"
#include "harness/launch/probe.h"
#include "schemas/campaign/scope.h"
#include "schemas/record/record.h"
#include "schemas/run/run_folder.h"

/* How one arm is started: the site's launcher with the arm's own keys on top. */
struct launch_arm {
    const struct launcher *launcher; /* for launches with ranks */
    struct site_launcher wrapping;
    const char *version;             /* the launcher's, once probed; may stay NULL */
    struct text_list module_changes; /* for environment_apply() */
};

/* What all launches of a run share. */
struct launch_setting {
    const struct campaign *campaign;
    const struct builds *builds;
    const struct site *site; /* may be NULL */
    struct launch_arm *arms; /* by the arm's index */
    bool has_wrappers;       /* for any arm */
    struct own_files own_files;
    const char *own_program; /* evenarm's path, and its folder */
    const char *own_folder;
    const char *run_folder; /* absolute */
    const char *allocation;
    int granted_nodes; /* by the scheduler; 0 outside a job */
    bool uses_scratch;
};

/* Fills `setting` from the campaign, the site and evenarm's environment, with texts in `arena`. The
 * caller sets `builds`, `run_folder` and `allocation`. */
bool launch_setting_init(struct launch_setting *setting, const struct campaign *campaign,
                         const struct site *site, struct arena *arena, struct error *error);

/* Loads the arms' `modules`. Until then, specs lack the variables that they set. */
bool launch_setting_load_modules(struct launch_setting *setting, struct arena *arena,
                                 struct error *error);

/* Runs the launchers with --version. `*version` lists their versions, or is NULL. Where no kind is
 * given, the output also selects the launcher's kind. A missing launcher is bad input. */
bool launch_setting_probe(struct launch_setting *setting, struct arena *arena, const char **version,
                          struct error *error);

bool launch_setting_uses_srun(const struct launch_setting *setting);

/* Whether the arm has a `launcher` or `modules`. */
bool launch_arm_has_own_start(const struct campaign_arm *arm);

/* A cell, resized to the nodes that were granted. */
struct launch_cell {
    struct campaign_cell cell;
    size_t index;
    int nodes;        /* to tell the launcher; 0 for none */
    const char *work; /* a folder for files that last only one launch */
};

void launch_cell_spec(const struct launch_setting *setting, size_t index, struct arena *arena,
                      struct launch_cell *cell);

struct launch_spec {
    struct scope scope;
    struct shape shape;
    struct rank_spec rank_spec;
    const struct launcher *launcher;
    const struct site_launcher *wrapping;
    int nodes;               /* that the launcher is told to use; 0 for any number */
    bool sets_path;          /* the site, the campaign or a module sets PATH */
    const char *work;        /* the cell's */
    struct text_list prefix; /* launcher and wrappers; empty if the program is started directly */
    struct words variables;  /* on top of evenarm's environment, for environment_apply() */
    const char *log;         /* relative to the run folder, without ".out" or ".err" */
    const struct launch_probe *probe; /* NULL in a timed launch */
};

/* Returns one spec for each arm, by the arm's index, in `arena`; NULL on failure. They are made
 * together because their environments are padded to one size: the size shifts the stack, which can
 * change a program's speed. */
struct launch_spec *launch_spec_rep(const struct launch_setting *setting,
                                    const struct launch_cell *cell, int rep, struct arena *arena,
                                    struct error *error);

/* Puts evenarm's own folder at the head of PATH. */
void launch_lead_path(struct environment *variables, const char *own_folder);

/* evenarm's environment with the spec's variables. Free it with environment_release(). */
struct environment launch_environment(const struct launch_spec *spec);

/* Runs the launch, and fills all of the record but its run, position and invocation, in `arena`. A
 * failed launch is reported in the record's status. Returns false only for a failure of evenarm
 * itself, or an interrupt. */
bool launch_run(const struct launch_setting *setting, struct host_context *host,
                const struct launch_spec *spec, struct record *record, struct arena *arena,
                struct error *error);

/* Hashes all that the campaign gives an arm besides its files; equal in every rep. `program` is the
 * first file of the launch's identity. */
bool launch_invocation(const struct launch_spec *spec, const char *program, struct digest *digest,
                       struct error *error);

/* Merges the ranks' reports into the launch's record. The caller sets `record->ranks`, and the
 * status from the launcher's exit; a rank's own failure replaces the launcher's. `reports` are
 * those that arrived, sorted by rank, and must outlive the record. The record gets metrics only if
 * all arrived: counts are summed over ranks, and of other metrics the largest is kept. */
void merge_reports(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena);

/* Adds the figures of each of the first 1,024 ranks as metrics, such as rank0_wall_seconds. */
void merge_add_rank_metrics(struct record *record, struct arena *arena);

/* The most user plus system time that one of a record's ranks used. */
double merge_cpu_seconds(const struct record *record);

/* The number of different hosts among a record's ranks. */
int merge_count_hosts(const struct record *record);

#endif
