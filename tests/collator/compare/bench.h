/* Runs a campaign on paper: a model gives each launch's value, and the real code judges them. */
#ifndef EVENARM_TESTS_COLLATOR_COMPARE_BENCH_H
#define EVENARM_TESTS_COLLATOR_COMPARE_BENCH_H

#include "collator/compare/compare.h"
#include "schemas/campaign/campaign.h"

struct bench_launch {
    size_t cell;
    size_t arm;
    int rep;
    int position;
    /* The model sets these. Every compared metric gets the value. */
    struct value value;
    bool timed_out;
    bool lacks_metrics;
};

typedef void bench_model(struct bench_launch *launch, void *context);

/* `keys` is YAML. It has two arms, a and b, unless it lists its own. */
struct campaign *bench_campaign(const char *keys);

/* Orders arms as the harness does, and follows the stopping rule under `reps: auto`. */
struct dataset *bench_run(const struct campaign *campaign, bench_model *model, void *context);

#endif
