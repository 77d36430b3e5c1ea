/* What a cell will take, from the predictions for its arms, and whether it can have that. Pure. */
#ifndef EVENARM_HARNESS_PREDICT_RESOURCES_H
#define EVENARM_HARNESS_PREDICT_RESOURCES_H

#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"
#include "schemas/site/site.h"
#include "schemas/util/buffer.h"

/* All NaN if an arm has no prediction of it. */
struct estimate {
    double low;
    double likely;
    double high;
};

struct cell_resources {
    int nodes;
    int64_t launches;           /* warm-up included; under `reps: auto`, at most */
    struct estimate seconds;    /* of all of them */
    struct estimate rep;        /* seconds of one rep */
    struct estimate launch;     /* seconds of the slowest arm */
    struct estimate node_bytes; /* on the fullest node */
    double most_node_bytes;     /* these two are what it can have; 0 for no limit */
    double most_seconds;
};

/* Where the cells will run: at `site`, or else on a machine with `node_bytes`. */
struct predict_target {
    const struct site *site;
    double node_bytes;
    int nodes;   /* that `run` has been granted, or 1; not heeded for jobs */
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

/* Unless it is sure or unknown, appends the need and the limit to `why`. */
enum fit resources_fit(const struct cell_resources *resources, const struct campaign_cell *cell,
                       struct buffer *why);

/* Gives the cell a time and a memory to ask for, where it names none and they are predicted. */
void resources_fill_request(const struct cell_resources *resources, const struct site *site,
                            struct campaign_cell *cell);

#endif
