/* The folder that a run leaves behind:
 *
 *     campaign.yaml   the frozen campaign
 *     run.json        evenarm.run/1, with the frozen campaign's text again
 *     allocations/    ID.json
 *     records/        one file a launch
 *     logs/
 *     predictions.json and prediction-inputs/, if anything was predicted
 *     builds.json     and sources/, if there are builds or test gates
 *
 * Every file appears whole or not at all, and no name is built from a user's text. Keeping two
 * writers apart is the caller's job. */
#ifndef EVENARM_SCHEMAS_RUN_RUN_FOLDER_H
#define EVENARM_SCHEMAS_RUN_RUN_FOLDER_H

#include "schemas/campaign/campaign.h"
#include "schemas/record/allocation.h"
#include "schemas/record/record.h"
#include "schemas/run/checksum.h"

#define RUN_SCHEMA "evenarm.run/1"
#define RUN_BUILDS_FILE "builds.json"

/* For runs and allocations: "20260301T093000.250000-3fa94c1e". Ids sort by time as text. */
struct id {
    char text[32];
};
struct id id_create(void);

struct run_folder {
    const char *path; /* absolute */
    const char *id;
    const char *created; /* a timestamp */
    const char *version; /* evenarm's */
    const char *origin;  /* the campaign's folder when it was last run */
    bool resumed;        /* run_folder_create() found the run already there */
    /* The frozen campaign, whose `folder` is `origin`. */
    struct campaign *campaign;
    const char *campaign_text; /* as run.json holds it; NULL in a folder of evenarm 0.1.0 */
    const char *edited_text;   /* of campaign.yaml, if that differs from `campaign` */
    int raised_from;           /* the fixed `reps` before it was first raised, or 0 */
    struct text_list unchecked_allocations; /* see run_folder_predates_checksums() */
    struct arena arena;
};

/* Starts a run of `campaign` in `path`, or resumes the run that is there. An existing run must have
 * the same launches (campaign_check_same_launches()), unless it never launched or queued anything;
 * its frozen campaign is then updated. A folder without a run must be empty except for hidden
 * files. Returns NULL on failure. Free with run_folder_destroy(). */
struct run_folder *run_folder_create(const char *path, const struct campaign *campaign,
                                     struct error *error);

/* Opens an existing run and writes nothing. Returns NULL on failure. */
struct run_folder *run_folder_open(const char *path, struct error *error);

void run_folder_destroy(struct run_folder *folder);

/* Whether evenarm 0.1.0 wrote this allocation, so that it has no stops and its files have no
 * checksums. */
bool run_folder_predates_checksums(const struct run_folder *folder, const char *allocation);

/* Gives one of evenarm's own folders a .gitignore, unless it has one, so that it never counts as a
 * change to the checkout around it. */
bool folder_hide_from_git(const char *path, struct error *error);

/* The file name stem of a launch's record and logs: "c0002-r000005-a01-ID". */
struct launch_name {
    char text[96];
};
struct launch_name launch_name(size_t cell, int rep, size_t arm, const char *allocation);

/* Never replaces a record. `durable` waits until it is on disk. */
bool run_folder_write_record(const struct run_folder *folder, const struct record *record,
                             bool durable, struct error *error);

/* Call it before the allocation's first record. A later call replaces the file. */
bool run_folder_write_allocation(const struct run_folder *folder,
                                 const struct allocation *allocation, struct error *error);

/* The paths of the *.json files in records/ or allocations/, sorted, in `arena`. Hidden files are
 * left out, and a missing folder is empty. */
bool run_folder_list_records(const struct run_folder *folder, struct arena *arena,
                             struct text_list *paths, struct error *error);
bool run_folder_list_allocations(const struct run_folder *folder, struct arena *arena,
                                 struct text_list *paths, struct error *error);

/* As run_folder_list_records(), for one cell or, if `cell` is NULL, for all. */
bool run_folder_list_cell_records(const struct run_folder *folder, const struct campaign_cell *cell,
                                  struct arena *arena, struct text_list *paths,
                                  struct error *error);

struct stored_record {
    struct record record;
    size_t cell; /* indices in the campaign */
    size_t arm;
    struct checksum_file file;
    bool edited;      /* its checksum is wrong, or was removed */
    bool beyond_plan; /* reading failed, and the record is this run's but of a rep it lacks */
};

/* These read a listed file into `arena`. It is bad input if it is damaged, is of another run, or
 * has a name that its content does not give. So is an edited allocation, and a record without a
 * checksum that contradicts itself. The second returns the document, for the caller to release. */
bool run_folder_read_record(const struct run_folder *folder, const char *path, struct arena *arena,
                            struct stored_record *stored, struct error *error);
json_t *run_folder_read_allocation(const struct run_folder *folder, const char *path,
                                   struct arena *arena, struct allocation *allocation,
                                   struct error *error);

/* The record lives until the call returns. `damaged` may be NULL. */
struct record_visitor {
    bool (*record)(void *context, const struct record *record, struct error *error);
    void (*damaged)(void *context, const struct error *why);
    void *context;
};

/* Reads and checks the records of one cell, or of all if `cell` is NULL. A record that is damaged
 * or belongs to another run is reported to `damaged`, and the visit goes on. */
bool run_folder_visit_records(const struct run_folder *folder, const struct campaign_cell *cell,
                              struct record_visitor visitor, struct error *error);

#endif
