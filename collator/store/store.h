/* The SQLite database: any number of runs, each written in one transaction. docs/database.md gives
 * its views. It waits up to STORE_WAIT_SECONDS for other readers and writers. */
#ifndef EVENARM_COLLATOR_STORE_STORE_H
#define EVENARM_COLLATOR_STORE_STORE_H

#include "collator/data/dataset.h"
#include "schemas/util/error.h"

#include <jansson.h>
#include <sys/stat.h>

#define STORE_WAIT_SECONDS 120

struct campaign;
struct report;
struct run_folder;
struct store;

enum store_mode {
    STORE_READ,  /* only reads, except to roll back a killed writer's transaction */
    STORE_PEEK,  /* never writes, and so cannot roll back */
    STORE_WRITE, /* creates the file, or migrates it to this version */
};

/* NULL (bad input) for a file that is no evenarm database, or is of a later version. */
struct store *store_open(const char *path, enum store_mode mode, struct error *error);
void store_close(struct store *store);

/* A store that is gone when it is closed. */
struct store *store_open_in_memory(struct error *error);

/* These enclose one transaction, and may nest. store_end() commits if `ok`; otherwise it rolls back
 * and leaves `error` alone. It returns true if `ok` and no statement failed. */
void store_begin(struct store *store);
bool store_end(struct store *store, bool ok, struct error *error);

/* Brings the run's rows into line with its folder, and sets the evidence of `report`. `campaign` is
 * the folder's or an edited one. Damaged and edited files, and the records' own warnings, become
 * findings in `report`. */
bool store_ingest(struct store *store, const struct run_folder *folder,
                  const struct campaign *campaign, struct report *report, struct error *error);

/* Stores imported samples as the run `data->run`. A run of that id that is already there is left
 * alone unless its values differ, so an id made from the files' contents makes importing twice
 * change nothing. `origin` says where they came from. */
bool store_import(struct store *store, const struct dataset *data, const char *origin,
                  struct error *error);

/* The run of this id. Free the result with dataset_destroy(). */
struct dataset *store_load(struct store *store, const char *run, struct error *error);

/* The latest complete run that started before `before`, a timestamp, and is of the campaign called
 * `name`; or the run whose id is or starts with `name`. */
struct dataset *store_load_earlier(struct store *store, const char *name, const char *before,
                                   struct error *error);

/* Where to find the earlier run that `reference.` names read. */
struct reference_request {
    const char *path; /* a database or a run folder; NULL for `own` */
    struct store *own;
    const char *name;   /* a run's id or a campaign's name */
    const char *before; /* when the run that is judged started */
};

/* The part of reference_load() that reads a database. */
void store_load_reference(struct reference *reference, const struct reference_request *request);

/* Replaces the verdict, comparisons, assertions and findings stored for the report's run. Takes
 * ownership of `verdict`, the report's evenarm.verdict/1 document. */
bool store_save_report(struct store *store, const struct report *report, json_t *verdict,
                       struct error *error);

/* Checks on a database's path, and staging on local disk. */

#define STORE_DEFAULT_NAME "results.db"

/* Checks a run folder's default database. Returns false (bad input) if opening it could write or
 * delete a file outside the folder. */
bool location_check_confined(const char *path, struct error *error);

/* Whether SQLite could write the file, and its journal beside it. */
bool location_is_writable(const char *path);

/* A working copy on local disk. SQLite's locks cannot be trusted on a shared file system, so there
 * the database is only ever copied whole and replaced by a rename. */
struct staging {
    char *target;
    char *folder;
    char *path;         /* of the copy */
    struct stat before; /* of the target; all zero if there was none */
};

/* Call staging_release() afterwards, even if this fails. */
bool staging_begin(struct staging *staging, const char *target, const char *scratch,
                   struct error *error);

/* Moves the closed copy into place. Fails (incomplete) rather than undo what another process has
 * written to the target meanwhile. */
bool staging_publish(const struct staging *staging, struct error *error);

void staging_release(struct staging *staging);

#endif
