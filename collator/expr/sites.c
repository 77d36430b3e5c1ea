/* The names that read a launch's heap ledger. */
#include "collator/expr/tree.h"

#include "schemas/util/alloc.h"

#include <fnmatch.h>
#include <string.h>

static const char *const sections[] = {"site_bytes", "total_site_bytes", "site_most_bytes",
                                       "total_site_most_bytes", NULL};

bool expr_is_site_section(const char *word)
{
    return text_index(sections, word) >= 0;
}

static int64_t figure_of(const struct heap_site *site, const char *section)
{
    const int64_t figures[] = {site->bytes, site->total_bytes, site->most_bytes,
                               site->total_most_bytes};
    return figures[text_index(sections, section)];
}

static bool text_matches(const char *pattern, const char *text)
{
    return text && (strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0);
}

static bool site_matches(const char *pattern, const struct heap_site *site)
{
    SCOPED_FREE char *line = site->file ? string_format("%s:%d", site->file, site->line) : NULL;
    return text_matches(pattern, site->function ? site->function : "") ||
           text_matches(pattern, site->file) || text_matches(pattern, line) ||
           text_matches(pattern, site->object);
}

/* Looks at one launch of each arm in each cell. */
static const struct heap_site *find_in_run(const struct dataset *data, const char *pattern)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            const struct dataset_launch *launch = dataset_first_launch(&data->cells[cell], arm);
            for (size_t i = 0; launch && i < launch->heap.site_count; i++)
                if (site_matches(pattern, &launch->heap.sites[i]))
                    return &launch->heap.sites[i];
        }
    }
    return NULL;
}

static bool require_ledger(const struct dataset *data, const struct dataset_launch *launch,
                           struct error *error)
{
    return heap_ledger_has_figures(&launch->heap) ||
           error_set(error, STATUS_FAILED, "arm \"%s\" has no heap ledger: %s",
                     data->arms[launch->arm].name,
                     launch->heap.gap ? launch->heap.gap : "set \"heap: true\"");
}

/* A site that is absent counts as 0 bytes, but not if its name is misspelt, or if this build lacks
 * the symbols to show it. */
static bool check_absence(const struct dataset *data, const struct dataset_launch *launch,
                          const char *pattern, struct error *error)
{
    const struct heap_site *elsewhere = find_in_run(data, pattern);
    if (!elsewhere)
        return error_set(error, STATUS_FAILED,
                         "no allocation site of any arm matches \"%s\"; the view heap_sites lists "
                         "them",
                         pattern);
    const struct heap_site *own = heap_ledger_largest_own(&launch->heap);
    if (own && (!own->function || (elsewhere->file && !own->file)))
        return error_set(error, STATUS_FAILED,
                         "arm \"%s\" lacks the symbols to tell whether it has the site \"%s\"; "
                         "build it with -g",
                         data->arms[launch->arm].name, pattern);
    return true;
}

bool expr_site_bytes(const struct dataset *data, const struct dataset_launch *launch,
                     const char *section, const char *pattern, struct value *value,
                     struct error *error)
{
    if (!require_ledger(data, launch, error))
        return false;
    bool found = false;
    *value = value_integer(0);
    for (size_t i = 0; i < launch->heap.site_count; i++) {
        const struct heap_site *site = &launch->heap.sites[i];
        if (!site_matches(pattern, site))
            continue;
        found = true;
        if (!value_calculate('+', *value, value_integer(figure_of(site, section)), value, error))
            return false;
    }
    return found || check_absence(data, launch, pattern, error);
}

bool expr_site_excess(const struct dataset *data, const struct dataset_launch *launch,
                      const struct dataset_launch *other, struct value *value, struct error *error)
{
    if (!require_ledger(data, launch, error) || !require_ledger(data, other, error))
        return false;
    size_t count;
    SCOPED_FREE struct heap_change *changes =
        heap_ledger_changes(&other->heap, &launch->heap, &count);
    *value = value_integer(0);
    for (size_t i = 0; i < count; i++) {
        int64_t excess = changes[i].after - changes[i].before;
        if (excess > 0 && !value_calculate('+', *value, value_integer(excess), value, error))
            return false;
    }
    return true;
}
