#include "harness/build/build.h"
#include "harness/slurm/client.h"
#include "harness/slurm/script.h"
#include "harness/slurm/slurm.h"
#include "schemas/campaign/sbatch_options.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"

#include <stdlib.h>
#include <string.h>

struct precheck {
    const struct site *site;
    const struct campaign *campaign;
    struct string_map *tested; /* the requests sent to Slurm so far; NULL to send none */
};

/* `sbatch --test-only` passes a time that the partition will never grant. */
static bool check_time(const struct site_stage *stage, const struct slurm_request *request,
                       struct error *error)
{
    SCOPED_FREE char *of_cell = sbatch_options_partition(request->sbatch);
    const char *partition = getenv("SBATCH_PARTITION");
    if (!partition)
        partition = of_cell ? of_cell : stage->partition;
    int64_t limit = 0;
    if (!slurm_partition_time(partition, &limit, error))
        return false;
    /* A quality of service may lift the partition's limit. */
    if (request->seconds <= limit || stage->qos)
        return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "it asks for %s, and its partition allows %s; lower \"time\", or choose "
                     "another \"partition\"",
                     slurm_time_format(request->seconds).text, slurm_time_format(limit).text);
}

/* The keys behind a refusal, by the words of sbatch; NULL if they are not known. */
static const char *keys_to_change(const char *refusal)
{
    static const char *const causes[][2] = {
        {"account", "\"account\" in the site file, or SBATCH_ACCOUNT"},
        {"invalid partition", "\"partition\""},
        {"invalid qos", "\"qos\""},
        {"memory specification", "\"memory\" or \"memory_per_cpu\""},
        {"generic resource", "\"gpus_per_node\""},
        {"time limit", "\"time\""},
        {"invalid feature", "\"sbatch\""},
        {"option", "\"sbatch\""},
        {"invalid directive", "\"sbatch\""},
        {"reservation", "\"sbatch\""},
        {"node count", "\"nodes\""},
        {"cpu count", "\"ranks\", \"threads\" or \"cores\""},
        {"more processors", "\"nodes\", \"ranks\", \"threads\" or \"cores\""},
        {"configuration", "\"nodes\", \"ranks\", \"threads\", \"memory\" or \"gpus_per_node\""},
    };
    for (size_t i = 0; i < ARRAY_COUNT(causes); i++)
        if (strcasestr(refusal, causes[i][0]))
            return causes[i][1];
    return NULL;
}

bool precheck_request(const struct site_stage *stage, const struct slurm_request *request,
                      struct error *error)
{
    SCOPED(buffer_release) struct buffer lines = {0};
    script_put_request(&lines, stage, request);
    if (!check_time(stage, request, error))
        return false;
    if (slurm_test_request(buffer_text(&lines), error))
        return true;
    const char *keys = keys_to_change(error->message);
    return keys ? error_prefix(error, "check %s", keys) : false;
}

static bool ask_cluster(const struct precheck *check, const struct site_stage *stage,
                        const struct slurm_request *request, struct error *error)
{
    SCOPED(buffer_release) struct buffer lines = {0};
    script_put_request(&lines, stage, request);
    const char *text = buffer_text(&lines);
    if (string_map_find(check->tested, text) != STRING_MAP_NONE)
        return true;
    string_map_add(check->tested, text);
    return precheck_request(stage, request, error);
}

static bool check_job(const struct precheck *check, enum stage stage,
                      const struct campaign_cell *cell, struct error *error)
{
    const struct site *site = check->site;
    struct slurm_request request;
    struct error cause;
    if (cell ? !slurm_request_for_cell(site, check->campaign, cell, &request, error)
             : !slurm_request_for_stage(site, stage, &request, error))
        return false;
    if (!check->tested || ask_cluster(check, &site->stages[stage], &request, &cause))
        return true;
    if (cause.status != STATUS_BAD_INPUT)
        return error_set(error, cause.status, "%s", cause.message);
    if (cell)
        return error_at(error, cell->place, "Slurm would not run cell \"%s\": %s", cell->name,
                        cause.message);
    return error_set(error, STATUS_BAD_INPUT, "%s: Slurm would not run stage \"%s\": %s",
                     site->path, stage_names[stage], cause.message);
}

static bool check_jobs(const struct precheck *check, struct error *error)
{
    const struct campaign *campaign = check->campaign;
    /* The report is the smallest job: if it is refused, the fault is the site file's. */
    bool ok = check_job(check, STAGE_REPORT, NULL, error) &&
              (!campaign_has_builds(campaign) || check_job(check, STAGE_BUILD, NULL, error)) &&
              (!campaign_has_gates(campaign) || check_job(check, STAGE_GATES, NULL, error));
    for (size_t i = 0; ok && i < campaign->cell_count; i++)
        ok = check_job(check, STAGE_CELL, &campaign->cells[i], error);
    return ok;
}

bool precheck_site(const struct site *site, const struct campaign *campaign, struct error *error)
{
    return check_jobs(&(struct precheck){site, campaign, NULL}, error);
}

bool precheck_cluster(const struct site *site, const struct campaign *campaign, struct error *error)
{
    SCOPED(string_map_release) struct string_map tested = {0};
    return check_jobs(&(struct precheck){site, campaign, &tested}, error);
}
