#include "collator/collate.h"

#include "collator/compare/compare.h"
#include "collator/data/outline.h"
#include "collator/data/predicted.h"
#include "collator/render/render.h"
#include "collator/store/location.h"
#include "collator/store/reference.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/file.h"

#include <stdlib.h>

static struct assertion_list *plan_campaign(const struct campaign *campaign, struct error *error)
{
    struct dataset *outline = dataset_outline(campaign, "", "", error);
    struct assertion_list *plan = outline ? assertion_list_create(campaign, outline, error) : NULL;
    if (plan && !render_check_campaign(campaign, outline, error)) {
        assertion_list_destroy(plan);
        plan = NULL;
    }
    dataset_destroy(outline);
    return plan;
}

bool collate_check_campaign(const struct campaign *campaign, struct error *error)
{
    struct assertion_list *plan = plan_campaign(campaign, error);
    bool ok = plan != NULL;
    assertion_list_destroy(plan);
    return ok;
}

static void conclude(struct report *report)
{
    bool failed = false;
    report->complete = true;
    for (size_t i = 0; i < report->finding_count; i++)
        report->complete &= report->findings[i].kind == FINDING_WARNING;
    for (size_t i = 0; i < report->assertion_count; i++) {
        report->complete &= report->assertions[i].outcome != ASSERTION_UNMET;
        failed |= report->assertions[i].outcome == ASSERTION_FAILS;
    }
    report->status = !report->complete ? STATUS_INCOMPLETE : failed ? STATUS_FAILED : STATUS_OK;
}

/* `plan` is NULL if there is no campaign. */
static bool judge(struct report *report, const struct assertion_list *plan,
                  const struct reference *reference, struct error *error)
{
    if (!check_comparability(report) || !check_completeness(report) || !check_placement(report))
        return error_no_memory(error);
    report->comparisons = comparison_set_create(report->data, report->campaign, error);
    if (!report->comparisons)
        return false;
    if (!check_comparisons(report) || (plan && !check_assertions(report, plan, reference)))
        return error_no_memory(error);
    conclude(report);
    return true;
}

struct report *collate_dataset(struct dataset *data, struct campaign *campaign, struct error *error)
{
    struct report *report = calloc(1, sizeof *report);
    if (!report) {
        dataset_destroy(data);
        campaign_destroy(campaign);
        (void)error_no_memory(error);
        return NULL;
    }
    report->data = data;
    report->campaign = campaign;
    const struct reference none = {.absence.message = "only a run folder can have one"};
    struct assertion_list *plan = campaign ? plan_campaign(campaign, error) : NULL;
    bool ok = (plan || !campaign) && judge(report, plan, &none, error);
    assertion_list_destroy(plan);
    if (ok)
        return report;
    report_destroy(report);
    return NULL;
}

struct collation {
    const struct collate_options *options;
    struct run_folder *folder;
    struct report *report;
    struct assertion_list *plan;
    struct reference reference;
    struct staging staging;
    struct store *store;
};

static bool choose_campaign(struct collation *collation, struct error *error)
{
    const struct campaign *frozen = collation->folder->campaign;
    const char *edited = collation->options->campaign;
    struct campaign *campaign = edited ? campaign_load(edited, error)
                                       : campaign_parse(frozen->text, frozen->text_length,
                                                        frozen->path, frozen->folder, error);
    collation->report->campaign = campaign;
    if (!campaign || (edited && !campaign_check_same_launches(frozen, campaign, error)))
        return false;
    collation->plan = plan_campaign(campaign, error);
    return collation->plan != NULL;
}

static struct store *open_at(struct collation *collation, const char *path, struct error *error)
{
    const char *scratch = collation->options->scratch;
    if (scratch && !staging_begin(&collation->staging, path, scratch, error))
        return NULL;
    return store_open(scratch ? collation->staging.path : path, STORE_WRITE, error);
}

static bool open_store(struct collation *collation, struct error *error)
{
    if (collation->options->transient) {
        collation->store = store_open_in_memory(error);
        return collation->store != NULL;
    }
    if (collation->options->database) {
        collation->store = open_at(collation, collation->options->database, error);
        return collation->store != NULL;
    }
    char *path = path_join(collation->options->folder, STORE_DEFAULT_NAME);
    if (!path)
        return error_no_memory(error);
    if (!location_check_confined(path, error))
        collation->store = NULL;
    else if (location_is_writable(path))
        collation->store = open_at(collation, path, error);
    else if (report_add_finding(collation->report, FINDING_WARNING, "database",
                                "%s cannot be written, so no database was kept; name one with --db",
                                path) ||
             error_no_memory(error))
        collation->store = store_open_in_memory(error);
    free(path);
    return collation->store != NULL;
}

static bool find_reference(struct collation *collation, struct error *error)
{
    const struct assertion_list *plan = collation->plan;
    const struct campaign *campaign = collation->report->campaign;
    if (!plan->needs_reference)
        return true;
    char *declared = NULL;
    if (plan->reference_path && !(declared = path_join(campaign->folder, plan->reference_path)))
        return error_no_memory(error);
    const struct reference_request request = {
        .path = collation->options->reference ? collation->options->reference : declared,
        .own = collation->store,
        .name = plan->reference_run ? plan->reference_run : campaign->name,
        .before = collation->folder->created};
    reference_load(&collation->reference, &request);
    free(declared);
    return true;
}

/* One transaction, so that the database never holds launches without their verdict. */
static bool ingest_and_judge(struct collation *collation, struct error *error)
{
    struct store *store = collation->store;
    struct report *report = collation->report;
    store_begin(store);
    if (store_ingest(store, collation->folder, report->campaign, report, error))
        report->data = store_load(store, collation->folder->id, error);
    bool ok = report->data &&
              ((report->data->arm_count == report->campaign->arm_count &&
                report->data->cell_count == report->campaign->cell_count && report->data->paired) ||
               error_set(error, STATUS_BAD_INPUT,
                         "the database disagrees with the campaign about this run; move it away "
                         "and collate again")) &&
              (predictions_judge(report, collation->folder->path) || error_no_memory(error)) &&
              judge(report, collation->plan, &collation->reference, error) &&
              store_save_report(store, report, error);
    return store_end(store, ok, error);
}

struct report *collate_folder(const struct collate_options *options, struct error *error)
{
    struct collation collation = {.options = options,
                                  .folder = run_folder_open(options->folder, error),
                                  .report = calloc(1, sizeof(struct report))};
    bool ok = collation.folder && (collation.report || error_no_memory(error)) &&
              choose_campaign(&collation, error) && open_store(&collation, error) &&
              find_reference(&collation, error) && ingest_and_judge(&collation, error);
    store_close(collation.store);
    ok = ok && (!collation.staging.path || staging_publish(&collation.staging, error));
    staging_release(&collation.staging);
    dataset_destroy(collation.reference.data);
    assertion_list_destroy(collation.plan);
    run_folder_destroy(collation.folder);
    if (ok)
        return collation.report;
    report_destroy(collation.report);
    return NULL;
}
