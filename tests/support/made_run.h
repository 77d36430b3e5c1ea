/* Run folders with chosen numbers in them, written by the code that the harness uses. Call
 * scratch_enter() first. Any failure fails the test. */
#ifndef EVENARM_TESTS_SUPPORT_MADE_RUN_H
#define EVENARM_TESTS_SUPPORT_MADE_RUN_H

#include "schemas/run/run_folder.h"
#include "tests/support/support.h"

struct made_run {
    const char *path;
    struct run_folder *folder;
    struct id allocation; /* of the records to come */
    struct arena arena;
};

/* `campaign` is YAML without `schema`, `name` and `command`. It is also written to PATH.yaml. */
struct made_run made_run_start(const char *path, const char *campaign);
void made_run_release(struct made_run *run);

/* A pinned launch that went well, to be changed at will. `metrics` is like "n=3 cost_seconds=0.5";
 * wall_seconds and peak_rss_bytes are 1 unless given. */
struct record made_run_record(struct made_run *run, const char *cell, const char *arm, int rep,
                              const char *metrics);

/* These return the record's path. */
const char *made_run_write(struct made_run *run, const struct record *record);
const char *made_run_add(struct made_run *run, const char *cell, const char *arm, int rep,
                         const char *metrics);

/* The same metrics in every rep. */
void made_run_fill(struct made_run *run, const char *cell, const char *arm, const char *metrics);

/* A SHA-256 made of one hexadecimal digit. */
const char *made_hash(char digit);

#endif
