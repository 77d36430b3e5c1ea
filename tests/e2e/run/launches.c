#include "tests/e2e/run/launches.h"

#include "harness/meter/cpus.h"
#include "harness/process/tree.h"

#include <stdlib.h>

void launches_write_campaign(const char *body)
{
    scratch_write("c.yaml", test_format("schema: evenarm.campaign/1\nname: c\n%s", body));
}

struct outcome launches_resume(void)
{
    return shell("evenarm run c.yaml --out out --json verdict.json");
}

struct outcome launches_run(const char *body)
{
    launches_write_campaign(body);
    return launches_resume();
}

struct launches launches_read(const char *folder)
{
    static struct launches launches;
    struct error error;
    struct text_list paths;
    run_folder_destroy(launches.folder);
    launches.folder = run_folder_open(folder, &error);
    cr_assert(launches.folder, "%s", error.message);
    struct arena *arena = &launches.folder->arena;
    cr_assert(run_folder_list_records(launches.folder, arena, &paths, &error), "%s", error.message);
    launches.records = arena_alloc(arena, paths.count, sizeof *launches.records);
    launches.count = paths.count;
    for (size_t i = 0; i < paths.count; i++)
        cr_assert(record_read(paths.items[i], arena, &launches.records[i], &error), "%s",
                  error.message);
    return launches;
}

const struct record *launches_find(struct launches launches, const char *arm, int rep)
{
    for (size_t i = launches.count; i-- > 0;)
        if (launches.records[i].rep == rep && strcmp(launches.records[i].arm, arm) == 0)
            return &launches.records[i];
    cr_assert_fail("no record of arm %s in rep %d", arm, rep);
    abort();
}

double launches_metric(const struct record *record, const char *name)
{
    const struct metric *metric = metrics_find(&record->metrics, name);
    cr_assert(metric, "no metric %s", name);
    return metric->real;
}

int launches_cpu(int index)
{
    struct cpus allowed;
    cr_assert(cpus_of_thread(0, &allowed));
    for (unsigned cpu = 0; cpu < CPUS_LIMIT; cpu++)
        if (cpus_has(&allowed, cpu) && index-- == 0)
            return (int)cpu;
    cr_skip_test("needs two CPUs");
    abort();
}

bool launches_any_alive(const char *path)
{
    const char *next = scratch_read(path);
    cr_assert(next[0], "%s names no process", path);
    for (char *end = NULL; *next && *next != '\n'; next = end + 1) {
        pid_t process = (pid_t)strtol(next, &end, 10);
        pid_t parent = 0;
        char state = 0;
        if (tree_read_state(process, process, &state, &parent) && state != 'Z')
            return true;
    }
    return false;
}
