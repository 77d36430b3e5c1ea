/* From what the user wrote on the command line to a campaign. */
#include "schemas/campaign/campaign.h"

#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/pattern.h"

#include <stdlib.h>
#include <string.h>

static bool check_patterns(const struct campaign *campaign, struct error *error)
{
    for (size_t i = 0; i < campaign->metric_count; i++) {
        const struct campaign_metric *metric = &campaign->metrics[i];
        if (metric->pattern && !pattern_check_syntax(metric->pattern, metric->place, error))
            return false;
    }
    return true;
}

static struct campaign *load_file(const char *path, struct error *error)
{
    size_t size = 0;
    char *bytes = file_read(path, YAML_MAX_BYTES, &size, error);
    if (!bytes)
        return NULL;
    /* A pipe, as in <(generate), has no folder of its own. */
    bool is_pipe = strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0;
    char *relative = path_folder(is_pipe ? "." : path);
    char *folder = relative ? realpath(relative, NULL) : NULL;
    if (!folder)
        error_format_errno(error, STATUS_BAD_INPUT, "%s: cannot find its folder", path);
    struct campaign *campaign = folder ? campaign_parse(bytes, size, path, folder, error) : NULL;
    free(folder);
    free(relative);
    free(bytes);
    if (campaign && check_patterns(campaign, error))
        return campaign;
    campaign_destroy(campaign);
    return NULL;
}

static struct campaign *load_named(const char *name, struct error *error)
{
    struct buffer known = {0};
    char *folder = install_find("campaigns");
    char *found = install_find_named(folder, name, &known);
    if (!found)
        error_format(error, STATUS_BAD_INPUT,
                     "\"%s\" is neither a file nor a shipped campaign (%s)", name,
                     known.length ? buffer_text(&known) : "none is installed");
    struct campaign *campaign = found ? load_file(found, error) : NULL;
    buffer_release(&known);
    free(found);
    free(folder);
    return campaign;
}

static bool is_run_folder(const char *path)
{
    char *marker = path_join(path, "run.json");
    bool found = marker && file_exists(marker);
    free(marker);
    return found;
}

struct campaign *campaign_load(const char *path, struct error *error)
{
    /* A missing "graph-memory.yaml" is a slip, and must not silently become the shipped file. */
    bool is_name = !strchr(path, '.') && install_is_name(path);
    struct campaign *campaign = is_name ? load_named(path, error) : load_file(path, error);
    if (!campaign && is_run_folder(path))
        error_format(error, STATUS_BAD_INPUT,
                     "%s is a run folder, not a campaign; to resume it, name the campaign's file "
                     "and give the folder as --out, or read it with 'evenarm collate'",
                     path);
    return campaign;
}
