/* The SQLite database: any number of runs, each written in one transaction. docs/database.md gives
 * its views. It waits up to STORE_WAIT_SECONDS for other readers and writers. */
#ifndef EVENARM_COLLATOR_STORE_STORE_H
#define EVENARM_COLLATOR_STORE_STORE_H

#include "collator/data/dataset.h"

#define STORE_WAIT_SECONDS 120

struct report;
struct store;

enum store_mode {
    STORE_READ,
    STORE_WRITE, /* creates the file, or migrates it to this version */
};

/* NULL (bad input) for a file that is no evenarm database, or is of a later version. */
struct store *store_open(const char *path, enum store_mode mode, struct error *error);
void store_close(struct store *store);

/* Stores imported samples as the run `data->run`. A run of that id that is already there is left
 * alone, so an id made from the files' contents makes importing twice change nothing. `origin`
 * says where they came from. */
bool store_import(struct store *store, const struct dataset *data, const char *origin,
                  struct error *error);

/* `run` is an id, the start of one, or a campaign's name for its latest run; NULL is the latest of
 * all. Free the result with dataset_destroy(). */
struct dataset *store_load(struct store *store, const char *run, struct error *error);

/* Replaces the comparisons, assertions and findings kept for the report's run. */
bool store_save_report(struct store *store, const struct report *report, struct error *error);

#endif
