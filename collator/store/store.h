/* The SQLite database: any number of runs, each written in one transaction. docs/database.md gives
 * its views. It waits up to STORE_WAIT_SECONDS for other readers and writers. */
#ifndef EVENARM_COLLATOR_STORE_STORE_H
#define EVENARM_COLLATOR_STORE_STORE_H

#include "collator/data/dataset.h"

#include <jansson.h>

#define STORE_WAIT_SECONDS 120

struct campaign;
struct report;
struct run_folder;
struct store;

enum store_mode {
    STORE_READ,  /* changes nothing, but undoes what a killed writer left half done */
    STORE_PEEK,  /* never writes, not even that */
    STORE_WRITE, /* creates the file, or migrates it to this version */
};

/* NULL (bad input) for a file that is no evenarm database, or is of a later version. */
struct store *store_open(const char *path, enum store_mode mode, struct error *error);
void store_close(struct store *store);

/* A store that is gone when it is closed. */
struct store *store_open_in_memory(struct error *error);

/* What lies between these is one transaction, and they nest. store_end() commits if `ok`, and
 * otherwise undoes everything and leaves `error` alone. It is true if all is well. */
void store_begin(struct store *store);
bool store_end(struct store *store, bool ok, struct error *error);

/* Brings the run's rows into line with its folder, reading only records that it has not seen.
 * `campaign` is the folder's or an edited one. Damaged files and the records' own warnings become
 * warnings in `report`. */
bool store_ingest(struct store *store, const struct run_folder *folder,
                  const struct campaign *campaign, struct report *report, struct error *error);

/* Stores imported samples as the run `data->run`. A run of that id that is already there is left
 * alone, so an id made from the files' contents makes importing twice change nothing. `origin`
 * says where they came from. */
bool store_import(struct store *store, const struct dataset *data, const char *origin,
                  struct error *error);

/* The run of this id. Free the result with dataset_destroy(). */
struct dataset *store_load(struct store *store, const char *run, struct error *error);

/* The latest complete run that started before `before`, a timestamp, and is of the campaign called
 * `name`; or the run whose id is or starts with `name`. */
struct dataset *store_load_earlier(struct store *store, const char *name, const char *before,
                                   struct error *error);

/* Replaces the verdict, comparisons, assertions and findings stored for the report's run. Takes
 * ownership of `verdict`, the report's evenarm.verdict/1 document. */
bool store_save_report(struct store *store, const struct report *report, json_t *verdict,
                       struct error *error);

#endif
