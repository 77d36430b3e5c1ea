/* Everything that the collator found out about one run: what every renderer reads. */
#ifndef EVENARM_COLLATOR_DATA_REPORT_H
#define EVENARM_COLLATOR_DATA_REPORT_H

#include "collator/data/dataset.h"
#include "schemas/record/prediction.h"

#include <jansson.h>

#define REPORT_MAX_FINDINGS 50
#define REPORT_TOPIC_EDITED "edited" /* a record that is used, though its checksum is wrong */

struct campaign;
struct comparison_set;
struct evidence;
struct growth;

enum finding_kind {
    FINDING_INCOMPLETE, /* a failed launch, missing reps, a corrupt record: exit 3 */
    FINDING_REFUSED,    /* identity or work differ: exit 3 */
    FINDING_WARNING,    /* overlap, drift, a reset peak: no effect on the exit status */
};

struct finding {
    enum finding_kind kind;
    const char *topic;   /* one stable word: "reps", "launch", "record", "identity", "work", ... */
    const char *message; /* plain text that names cell, arm and cause */
};

enum assertion_outcome {
    ASSERTION_HOLDS,
    ASSERTION_FAILS,  /* exit 1 */
    ASSERTION_WAIVED, /* it fails, and `waiver` says why that is accepted */
    ASSERTION_UNMET,  /* a precondition fails: exit 3 */
};

/* Shown as      FAIL  <name>    <statement>
 *                     <each line of detail>                                                   */
struct assertion_result {
    const char *name;
    const char *kind; /* "holds", "falls", "rises", "constant", "growth" or "gate" */
    bool is_precondition;
    const char *statement; /* the expression, or the gate in words */
    enum assertion_outcome outcome;
    bool in_doubt;      /* a gate holds or fails although the data show neither */
    const char *detail; /* why it fails or what was checked: lines, without a last "\n" */
    const char *waiver; /* the reason given, even if it was not needed, or NULL */
    struct place place;
};

/* A prediction of one metric of one arm in one cell, against what was measured. */
struct prediction_outcome {
    size_t cell;
    size_t arm;
    const struct prediction *prediction;
    const struct predicted_metric *metric;
    /* For a time, the median. For other metrics, the value farthest from the prediction, since a
     * single launch above it can run out of memory. NaN if nothing was measured. */
    double measured;
    bool missed;
};

struct report {
    enum status status;
    bool complete;             /* no finding but warnings, and no unmet precondition */
    struct campaign *campaign; /* NULL for imported samples */
    struct dataset *data;
    struct evidence *evidence; /* while a run folder is being checked; otherwise NULL */
    struct comparison_set *comparisons;
    struct assertion_result *assertions;
    size_t assertion_count;
    struct finding *findings;
    size_t finding_count;
    size_t finding_capacity;
    struct predictions predictions;
    struct prediction_outcome *outcomes;
    size_t outcome_count;
    const struct growth *growths; /* of the sites of each arm whose ladder has no gap */
    size_t growth_count;
    /* What a command concluded from several runs, such as `bisect`; or NULL. Its first line becomes
     * the headline. */
    const char *conclusion;
    struct arena arena;
};

/* Frees the campaign, the data set and the comparisons too. */
void report_destroy(struct report *report);

/* Copies the message; `topic` must be static. After REPORT_MAX_FINDINGS of one kind and topic, a
 * last finding says that the rest are left out. */
void report_add_finding(struct report *report, enum finding_kind kind, const char *topic,
                        const char *format, ...) PRINTF_LIKE(4, 5);

/* Reads the folder's predictions, attaches each to its series in the data set, and lists the
 * outcomes in the report. Misses and a damaged file become warnings. */
void predictions_judge(struct report *report, const char *folder);

/* The names used in the verdict document and the database, such as "incomplete" and "holds". */
const char *finding_kind_name(enum finding_kind kind);
const char *assertion_outcome_name(enum assertion_outcome outcome);

#endif
