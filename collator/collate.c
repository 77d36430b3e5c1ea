#include "collator/collate.h"

#include "collator/check/check.h"
#include "collator/data/builder.h"
#include "collator/data/report.h"
#include "collator/reference.h"
#include "collator/render/render.h"
#include "collator/store/store.h"
#include "schemas/run/evidence.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>

static struct assertion_list *read_assertions(const struct campaign *campaign, struct error *error)
{
    struct dataset *outline = dataset_outline(campaign, "", "");
    struct assertion_list *assertions = assertion_list_create(campaign, outline, error);
    if (assertions && !render_check_campaign(campaign, outline, error)) {
        assertion_list_destroy(assertions);
        assertions = NULL;
    }
    dataset_destroy(outline);
    return assertions;
}

bool collate_check_campaign(const struct campaign *campaign, struct error *error)
{
    struct assertion_list *assertions = read_assertions(campaign, error);
    bool ok = assertions && check_gates_can_fail(assertions, campaign, error);
    assertion_list_destroy(assertions);
    return ok;
}

struct report *collate_dataset(struct dataset *data, struct campaign *campaign, struct error *error)
{
    struct report *report = xcalloc(1, sizeof *report);
    report->data = data;
    report->campaign = campaign;
    const struct reference none = {.absence.message = "only a run folder can have one"};
    if (campaign && campaign->needs_expansion)
        check_expand_selectors(campaign, data);
    struct assertion_list *assertions = campaign ? read_assertions(campaign, error) : NULL;
    if (campaign && !assertions) {
        report_destroy(report);
        return NULL;
    }
    check_report(report, assertions, &none);
    assertion_list_destroy(assertions);
    return report;
}

struct collation {
    const struct collate_options *options;
    struct run_folder *folder;
    struct report *report;
    struct assertion_list *assertions;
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
    collation->assertions = read_assertions(campaign, error);
    return collation->assertions != NULL;
}

static struct store *open_at(struct collation *collation, const char *path, struct error *error)
{
    const char *scratch = collation->options->scratch;
    if (scratch && !staging_begin(&collation->staging, path, scratch, error))
        return NULL;
    return store_open(scratch ? collation->staging.path : path, STORE_WRITE, error);
}

static struct store *open_store(struct collation *collation, struct error *error)
{
    if (collation->options->transient)
        return store_open_in_memory(error);
    if (collation->options->database)
        return open_at(collation, collation->options->database, error);
    SCOPED_FREE char *path = path_join(collation->options->folder, STORE_DEFAULT_NAME);
    if (!location_check_confined(path, error))
        return NULL;
    if (location_is_writable(path))
        return open_at(collation, path, error);
    report_add_finding(collation->report, FINDING_WARNING, "database",
                       "%s cannot be written, so no database was kept; name one with --db", path);
    return store_open_in_memory(error);
}

static void find_reference(struct collation *collation)
{
    const struct assertion_list *assertions = collation->assertions;
    const struct campaign *campaign = collation->report->campaign;
    if (!assertions->needs_reference)
        return;
    SCOPED_FREE char *declared =
        assertions->reference_path ? path_join(campaign->folder, assertions->reference_path) : NULL;
    const struct reference_request request = {
        .path = collation->options->reference ? collation->options->reference : declared,
        .own = collation->store,
        .name = assertions->reference_run ? assertions->reference_run : campaign->name,
        .before = collation->folder->created};
    reference_load(&collation->reference, &request, collation->report);
}

static void note_campaign_changes(struct collation *collation)
{
    const struct run_folder *folder = collation->folder;
    struct report *report = collation->report;
    if (folder->edited_text && !collation->options->campaign)
        report_add_finding(report, FINDING_INCOMPLETE, "campaign",
                           "%s was edited after the run, and the edit is not used; undo it, or "
                           "name the file with 'collate --campaign' to judge by it",
                           folder->campaign->path);
    if (folder->raised_from)
        report_add_finding(report, FINDING_WARNING, "extended",
                           "reps was raised from %d to %d after the run could be looked at; if its "
                           "result led to that, a false verdict is likelier than p says, which "
                           "\"reps: auto\" avoids",
                           folder->raised_from, folder->campaign->reps);
}

/* An edited record keeps a run from passing. If it is the only fault and an assertion fails, the
 * status is that of the failure, so a user can edit a record to test an assertion. */
static bool fails_on_edited_records(const struct report *report)
{
    for (size_t i = 0; i < report->finding_count; i++)
        if (report->findings[i].kind != FINDING_WARNING &&
            strcmp(report->findings[i].topic, REPORT_TOPIC_EDITED) != 0)
            return false;
    bool failed = false;
    for (size_t i = 0; i < report->assertion_count; i++) {
        if (report->assertions[i].outcome == ASSERTION_UNMET)
            return false;
        failed |= report->assertions[i].outcome == ASSERTION_FAILS;
    }
    return failed;
}

static void add_campaign_warnings(struct report *report)
{
    SCOPED(string_map_release) struct string_map warnings = {0};
    campaign_find_warnings(report->campaign, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        report_add_finding(report, FINDING_WARNING, "campaign", "%s", warnings.texts[i]);
}

static bool expand_selectors(struct collation *collation, struct error *error)
{
    struct report *report = collation->report;
    if (!report->campaign->needs_expansion)
        return true;
    check_expand_selectors(report->campaign, report->data);
    assertion_list_destroy(collation->assertions);
    collation->assertions = read_assertions(report->campaign, error);
    return collation->assertions != NULL;
}

/* Runs in one transaction, so that the database never holds launches without their verdict. */
static bool ingest_and_judge(struct collation *collation, struct error *error)
{
    struct store *store = collation->store;
    struct report *report = collation->report;
    note_campaign_changes(collation);
    find_reference(collation);
    store_begin(store);
    if (store_ingest(store, collation->folder, report->campaign, report, error))
        report->data = store_load(store, collation->folder->id, error);
    bool ok = report->data != NULL && expand_selectors(collation, error);
    if (ok) {
        add_campaign_warnings(report);
        predictions_judge(report, collation->folder->path);
        check_report(report, collation->assertions, &collation->reference);
        if (fails_on_edited_records(report))
            report->status = STATUS_FAILED;
        ok = store_save_report(store, report, report_verdict(report), error);
    }
    evidence_destroy(report->evidence);
    report->evidence = NULL;
    return store_end(store, ok, error);
}

struct report *collate_folder(const struct collate_options *options, struct error *error)
{
    struct collation collation = {.options = options,
                                  .folder = run_folder_open(options->folder, error),
                                  .report = xcalloc(1, sizeof(struct report))};
    if (collation.folder && choose_campaign(&collation, error))
        collation.store = open_store(&collation, error);
    bool ok = collation.store && ingest_and_judge(&collation, error);
    store_close(collation.store);
    ok = ok && (!collation.staging.path || staging_publish(&collation.staging, error));
    staging_release(&collation.staging);
    dataset_destroy(collation.reference.data);
    assertion_list_destroy(collation.assertions);
    run_folder_destroy(collation.folder);
    if (ok)
        return collation.report;
    report_destroy(collation.report);
    return NULL;
}
