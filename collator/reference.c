#include "collator/reference.h"

#include "collator/check/check.h"
#include "schemas/run/evidence.h"
#include "schemas/util/alloc.h"

#include <string.h>
#include <sys/stat.h>

/* The first finding that puts a run's values in doubt, or NULL. */
static const struct finding *find_flaw(const struct report *report)
{
    const struct finding *damage = NULL;
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        if (finding->kind != FINDING_WARNING)
            return finding;
        if (!damage && strcmp(finding->topic, "record") == 0)
            damage = finding;
    }
    return damage;
}

/* Checks the folder as a run of its own, but without its assertions. */
static void load_folder(struct reference *reference, const char *path, struct report *report)
{
    struct run_folder *folder = run_folder_open(path, &reference->absence);
    if (!folder)
        return;
    struct store *store = store_open_in_memory(&reference->absence);
    struct report *own = xcalloc(1, sizeof *own);
    own->campaign = folder->campaign;
    if (store && store_ingest(store, folder, folder->campaign, own, &reference->absence))
        own->data = store_load(store, folder->id, &reference->absence);
    if (own->data) {
        check_report(own, NULL, NULL);
        const struct finding *flaw = find_flaw(own);
        if (flaw && report)
            report_add_finding(report, own->complete ? FINDING_WARNING : FINDING_INCOMPLETE,
                               "reference", "the reference run in %s is %s: %s", path,
                               own->complete ? "damaged" : "incomplete", flaw->message);
        reference->data = own->data;
        own->data = NULL;
    }
    evidence_destroy(own->evidence);
    own->campaign = NULL;
    report_destroy(own);
    store_close(store);
    run_folder_destroy(folder);
}

void reference_check_stored(const struct dataset *data, struct report *report)
{
    if (data->stored_edited)
        report_add_finding(report, FINDING_INCOMPLETE, "reference",
                           "the reference run %s was edited in its database; %s into that "
                           "database again",
                           data->run, data->paired ? "collate its folder" : "import its files");
    if (data->stored_incomplete)
        report_add_finding(report, FINDING_INCOMPLETE, "reference",
                           "the reference run %s is incomplete; %sname another", data->run,
                           data->paired ? "finish it, or " : "");
}

void reference_load(struct reference *reference, const struct reference_request *request,
                    struct report *report)
{
    struct stat status;
    if (request->path && stat(request->path, &status) == 0 && S_ISDIR(status.st_mode)) {
        load_folder(reference, request->path, report);
        return;
    }
    store_load_reference(reference, request);
    if (reference->data && report)
        reference_check_stored(reference->data, report);
}
