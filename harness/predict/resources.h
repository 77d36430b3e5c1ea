/* Computes a cell's nodes, time and memory from the predictions for its arms, and compares them
 * with the limits of the site or machine. Does no I/O. */
#ifndef EVENARM_HARNESS_PREDICT_RESOURCES_H
#define EVENARM_HARNESS_PREDICT_RESOURCES_H

#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"
#include "schemas/site/site.h"
#include "schemas/util/buffer.h"

/* A predicted range. All three are NaN if any arm lacks the prediction. */
struct predicted_range {
    double low;
    double likely;
    double high;
};

struct cell_resources {
    int nodes;
    int64_t launches;                  /* warm-up included; under `reps: auto`, at most */
    struct predicted_range seconds;    /* of all launches together */
    struct predicted_range rep;        /* seconds of one rep */
    struct predicted_range launch;     /* seconds of the slowest arm */
    struct predicted_range node_bytes; /* on the fullest node */
    double most_node_bytes;            /* this and `most_seconds` are limits; 0 for none */
    double most_seconds;
};

/* Where the cells will run: at `site`, or else on a machine with `node_bytes`. */
struct predict_target {
    const struct site *site;
    double node_bytes;
    int nodes;   /* of the current allocation, or 1; ignored if `queued` */
    bool queued; /* each cell becomes a job, with the site's limits */
};

/* `arms` has one prediction for each. A cell whose shape the site cannot hold is bad input. */
bool resources_of_cell(const struct campaign *campaign, const struct campaign_cell *cell,
                       const struct prediction *arms, const struct predict_target *target,
                       struct cell_resources *resources, struct error *error);

enum fit {
    FIT_UNKNOWN,
    FIT_SURE,
    FIT_DOUBTFUL, /* the limit is inside the range */
    FIT_NEVER,
};

/* For FIT_DOUBTFUL and FIT_NEVER, appends the need and the limit to `why`. */
enum fit resources_fit(const struct cell_resources *resources, const struct campaign_cell *cell,
                       struct buffer *why);

/* Sets the cell's requested time and memory from the prediction, unless the campaign sets them. */
void resources_fill_request(const struct cell_resources *resources, const struct site *site,
                            struct campaign_cell *cell);

#endif
