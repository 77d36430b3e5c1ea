/* Writes the rows of one run, for ingest and import alike. Failures stick to the store. */
#ifndef EVENARM_COLLATOR_STORE_ROWS_H
#define EVENARM_COLLATOR_STORE_ROWS_H

#include "collator/store/sql.h"
#include "schemas/record/record.h"

enum standing {
    STANDING_COUNTED,
    STANDING_INCOMPLETE,  /* it stands for its rep, which does not count */
    STANDING_PASSED_OVER, /* another attempt stands for its rep */
    STANDING_WITHDRAWN,   /* its record has left the folder, or changed */
};

/* "counted", "incomplete", "passed over", "withdrawn", then NULL. */
extern const char *const standing_names[];

struct run_rows {
    struct store *store;
    int64_t id;
    struct string_map metrics; /* numbered as in stored_metric */
};

/* The row of the run with this id, or 0. */
int64_t run_rows_find(struct store *store, const char *run);

/* Adds the run with the arms and cells of `outline`, or brings those up to date. `version` and
 * `campaign_text` may be NULL. */
struct run_rows run_rows_open(struct store *store, const struct dataset *outline,
                              const char *version, const char *origin, const char *campaign_text);
void run_rows_close(struct run_rows *rows);

struct launch_row {
    const char *name; /* of the record */
    int64_t fingerprint;
    size_t cell;
    size_t arm;
    enum standing standing;
};

/* Returns the new row's id. */
int64_t run_rows_add_launch(struct run_rows *rows, struct launch_row row,
                            const struct record *record);

/* Gives a metric its number, unless it has one. */
size_t run_rows_add_metric(struct run_rows *rows, const char *name, const char *reduction);

void run_rows_add_allocation(struct run_rows *rows, const char *id, const char *document);

/* A JSON object of texts, for the caller to free. */
char *settings_to_json_text(const struct dataset_setting *settings, size_t count);

#endif
