/* A data set of imported samples, stored as launches. */
#include "collator/store/rows.h"
#include "schemas/util/alloc.h"

#include <stdio.h>
#include <stdlib.h>

static void import_launch(struct run_rows *rows, const struct dataset *data,
                          const struct dataset_rep *rep, const struct dataset_launch *launch,
                          int64_t ordinal)
{
    static const enum launch_status statuses[] = {[OUTCOME_OK] = LAUNCH_OK,
                                                  [OUTCOME_TIMEOUT] = LAUNCH_TIMEOUT,
                                                  [OUTCOME_FAILED] = LAUNCH_FAILED};
    struct metric *metrics = xcalloc(launch->value_count, sizeof *metrics);
    dataset_launch_metrics(data, launch, metrics);
    char *config =
        launch->config_count ? settings_to_json_text(launch->config, launch->config_count) : NULL;
    struct record record = {.allocation = launch->allocation,
                            .rep = launch->rep,
                            .position = launch->position,
                            .status = statuses[launch->outcome],
                            .cause = launch->cause,
                            .invocation = launch->invocation,
                            .commit = launch->commit,
                            .identity = launch->identity,
                            .config = config,
                            .metrics = {.items = metrics, .count = launch->value_count}};
    /* Many samples come from one file, so their order stands in for a fingerprint. */
    struct launch_row row = {launch->source, ordinal, launch->cell, launch->arm,
                             rep->counted ? STANDING_COUNTED : STANDING_INCOMPLETE};
    (void)run_rows_add_launch(rows, row, &record);
    free(config);
    free(metrics);
}

static void import_run(struct store *store, const struct dataset *data, const char *origin)
{
    struct run_rows rows = run_rows_open(store, data, EVENARM_VERSION, origin, NULL);
    for (size_t i = 0; i < data->metric_count; i++)
        (void)run_rows_add_metric(&rows, data->metrics[i].name, data->metrics[i].reduction);
    for (size_t i = 0; i < data->allocation_count; i++)
        run_rows_add_allocation(&rows, data->allocations[i].id, data->allocations[i].document);
    int64_t ordinal = 0;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t i = 0; i < data->cells[cell].rep_count; i++) {
            const struct dataset_rep *rep = &data->cells[cell].reps[i];
            for (size_t arm = 0; arm < data->arm_count; arm++)
                if (rep->launches[arm])
                    import_launch(&rows, data, rep, rep->launches[arm], ordinal++);
        }
    }
    run_rows_close(&rows);
}

bool store_import(struct store *store, const struct dataset *data, const char *origin,
                  struct error *error)
{
    store_begin(store);
    if (!run_rows_find(store, data->run))
        import_run(store, data, origin);
    return store_end(store, true, error);
}
