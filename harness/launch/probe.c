#include "harness/launch/probe.h"

#include "harness/heap/heap.h"
#include "harness/profile/profile.h"
#include "schemas/util/file.h"

#include <limits.h>

static bool wants_heap(const struct campaign *campaign)
{
    return campaign->heap;
}

static bool measure_heap(struct host_context *host, const struct rank_task *task,
                         struct record *report, struct arena *arena, struct error *error)
{
    const struct heap_query query = {.folder = heap_ask(task->environment, arena, error),
                                     .program = task->rank_spec->command.items[0],
                                     .environment = task->environment,
                                     .directory = task->rank_spec->directory};
    if (!query.folder)
        return false;
    bool measured = rank_measure(host, task, report, arena, error);
    if (measured && report->status == LAUNCH_OK)
        heap_collect(&query, report, arena);
    struct error ignored;
    folder_remove(query.folder, &ignored);
    return measured;
}

static bool wants_profile(const struct campaign *campaign)
{
    return campaign->explain;
}

const struct launch_probe launch_probes[] = {
    {"heap", 10, INT_MAX, wants_heap, measure_heap, heap_merge, heap_attach},
    {"profile", 10, 10, wants_profile, profile_measure, profile_merge, profile_attach},
    {0},
};

const struct launch_probe *launch_probe_find(const char *name)
{
    for (const struct launch_probe *probe = launch_probes; probe->name; probe++)
        if (text_equal(probe->name, name))
            return probe;
    return NULL;
}

size_t launch_probes_wanted(const struct campaign *campaign)
{
    size_t count = 0;
    for (const struct launch_probe *probe = launch_probes; probe->name; probe++)
        count += probe->is_wanted(campaign);
    return count;
}

bool launch_probe_measure(const struct launch_probe *probe, struct host_context *host,
                          const struct rank_task *task, struct record *report, struct arena *arena,
                          struct error *error)
{
    return (probe ? probe->measure : rank_measure)(host, task, report, arena, error);
}
