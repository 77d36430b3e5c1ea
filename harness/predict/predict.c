#include "harness/predict/predict.h"

#include "collator/data/builder.h"
#include "harness/predict/predictor.h"
#include "schemas/util/alloc.h"
#include "schemas/util/memory_limit.h"
#include "schemas/util/text.h"

/* One prediction, perhaps without metrics, for each arm of each cell, cell by cell. */
struct prediction_grid {
    struct campaign_prediction *predicted;
    struct prediction *items;
    size_t count;
};

static bool has_launched(const char *folder, const struct campaign *campaign, bool *same)
{
    struct error ignored;
    struct text_list records = {0};
    struct run_folder *run = folder ? run_folder_open(folder, &ignored) : NULL;
    *same = run && campaign_check_same_launches(run->campaign, campaign, &ignored);
    bool launched =
        run && run_folder_list_records(run, &run->arena, &records, &ignored) && records.count;
    run_folder_destroy(run);
    return launched;
}

static void load_stored(struct prediction_grid *grid)
{
    struct error damage;
    struct campaign_prediction *predicted = grid->predicted;
    const struct campaign *campaign = predicted->campaign;
    struct predictions *predictions = &predicted->predictions;
    bool same = false;
    bool launched = has_launched(predicted->options.folder, campaign, &same);
    if (same && !predictions_read(predicted->options.folder, predictions, &damage))
        fprintf(predicted->options.messages, "warning: %s\n", damage.message);
    predicted->stored = launched || predictions->count > 0;
    for (size_t i = 0; i < predictions->count; i++) {
        const struct campaign_cell *cell = campaign_find_cell(campaign, predictions->items[i].cell);
        const struct campaign_arm *arm = campaign_find_arm(campaign, predictions->items[i].arm);
        if (cell && arm)
            grid->items[(size_t)(cell - campaign->cells) * campaign->arm_count +
                        (size_t)(arm - campaign->arms)] = predictions->items[i];
    }
}

static bool read_earlier(struct prediction_grid *grid, struct error *error)
{
    struct campaign_prediction *predicted = grid->predicted;
    const struct campaign *campaign = predicted->campaign;
    struct dataset *data = earlier_load(predicted->options.earlier, campaign, error);
    struct dataset *outline = data ? dataset_outline(campaign, "", "") : NULL;
    bool ok = outline != NULL;
    for (size_t i = 0; ok && i < grid->count; i++)
        if (grid->items[i].metric_count == 0)
            earlier_predict(data, outline, i / campaign->arm_count, i % campaign->arm_count,
                            &grid->items[i], &predicted->predictions.arena);
    dataset_destroy(outline);
    dataset_destroy(data);
    return ok;
}

static bool ask_predictor(struct prediction_grid *grid, struct error *error)
{
    struct campaign_prediction *predicted = grid->predicted;
    const struct campaign *campaign = predicted->campaign;
    const struct predict_options *options = &predicted->options;
    size_t open = 0;
    for (size_t i = 0; i < grid->count; i++)
        open += grid->items[i].metric_count == 0;
    if (open == 0)
        return true;
    fprintf(options->messages, "%s: asking the predictor %zu question%s\n", campaign->name, open,
            text_plural(open));
    SCOPED(predictor_close) struct predictor predictor = {0};
    if (!predictor_open(&predictor, campaign, options->site, &predicted->predictions.arena, error))
        return false;
    for (size_t i = 0; i < grid->count; i++) {
        struct prediction *prediction = &grid->items[i];
        if (prediction->metric_count > 0 ||
            predictor_ask(&predictor, &campaign->cells[i / campaign->arm_count],
                          &campaign->arms[i % campaign->arm_count], prediction, error))
            continue;
        if (!options->advisory)
            return false;
        prediction->metric_count = 0;
        fprintf(options->messages, "warning: %s\n", error->message);
    }
    return true;
}

static bool compute_resources(struct prediction_grid *grid, struct error *error)
{
    struct campaign_prediction *predicted = grid->predicted;
    const struct campaign *campaign = predicted->campaign;
    struct predictions *predictions = &predicted->predictions;
    struct launch_setting setting;
    if (!launch_setting_init(&setting, campaign, NULL, &predictions->arena, error))
        return false;
    int64_t limit = memory_limit_find("").bytes;
    int64_t installed = memory_installed();
    const struct predict_target target = {
        predicted->options.site, (double)(limit && limit < installed ? limit : installed),
        setting.granted_nodes ? setting.granted_nodes : 1, predicted->options.queued};
    for (size_t i = 0; i < campaign->cell_count; i++)
        if (!resources_of_cell(campaign, &campaign->cells[i], grid->items + i * campaign->arm_count,
                               &target, &predicted->cells[i], error))
            return false;
    predictions->items = grid->items;
    predictions->count = 0;
    for (size_t i = 0; i < grid->count; i++)
        if (grid->items[i].metric_count > 0)
            predictions->items[predictions->count++] = grid->items[i];
    return true;
}

bool predict_make(struct campaign_prediction *predicted, const struct campaign *campaign,
                  const struct predict_options *options, struct error *error)
{
    *predicted = (struct campaign_prediction){.campaign = campaign, .options = *options};
    struct arena *arena = &predicted->predictions.arena;
    struct prediction_grid grid = {predicted, .count = campaign->cell_count * campaign->arm_count};
    grid.items = arena_alloc(arena, grid.count, sizeof *grid.items);
    predicted->cells = arena_alloc(arena, campaign->cell_count, sizeof *predicted->cells);
    for (size_t i = 0; i < grid.count; i++)
        grid.items[i] = (struct prediction){.cell = campaign->cells[i / campaign->arm_count].name,
                                            .arm = campaign->arms[i % campaign->arm_count].name};
    bool asks = campaign->predictor.count > 0;
    load_stored(&grid);
    return (!options->earlier || read_earlier(&grid, error)) &&
           (!asks || ask_predictor(&grid, error)) && compute_resources(&grid, error);
}

void predict_release(struct campaign_prediction *predicted)
{
    arena_release(&predicted->predictions.arena);
}

bool predict_admit(const struct campaign_prediction *predicted, struct error *error)
{
    const struct campaign *campaign = predicted->campaign;
    for (size_t i = 0; i < campaign->cell_count; i++) {
        const struct campaign_cell *cell = &campaign->cells[i];
        SCOPED(buffer_release) struct buffer why = {0};
        enum fit fit = resources_fit(&predicted->cells[i], cell, &why);
        if (fit == FIT_NEVER && !predicted->options.advisory) {
            error_format_at(error, cell->place, "cell \"%s\" will not fit: %s", cell->name,
                            buffer_text(&why));
            error->status = STATUS_INCOMPLETE;
            return false;
        }
        if (fit >= FIT_DOUBTFUL)
            fprintf(predicted->options.messages, "warning: cell \"%s\" %s not fit: %s\n",
                    cell->name, fit == FIT_NEVER ? "will" : "may", buffer_text(&why));
    }
    return true;
}

void predict_fill_requests(const struct campaign_prediction *predicted, struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->cell_count; i++)
        resources_fill_request(&predicted->cells[i], predicted->options.site, &campaign->cells[i]);
}

const struct predictions *predict_to_store(const struct campaign_prediction *predicted)
{
    if (predicted->stored || predicted->predictions.count == 0)
        return NULL;
    return &predicted->predictions;
}
