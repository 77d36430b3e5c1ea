#include "tests/support/made_run.h"

#include "schemas/util/file.h"
#include "schemas/util/number.h"

struct made_run made_run_start(const char *path, const char *campaign)
{
    const char *file = test_format("%s.yaml", path);
    scratch_write(file, test_format("schema: evenarm.campaign/1\nname: made\n"
                                    "command: [./program, '{arm}']\n%s",
                                    campaign));
    struct error error;
    struct campaign *loaded = campaign_load(file, &error);
    cr_assert_not_null(loaded, "%s", error.message);
    struct made_run run = {
        .path = path, .folder = run_folder_create(path, loaded, &error), .allocation = id_create()};
    cr_assert_not_null(run.folder, "%s", error.message);
    campaign_destroy(loaded);
    return run;
}

void made_run_release(struct made_run *run)
{
    run_folder_destroy(run->folder);
    arena_release(&run->arena);
    *run = (struct made_run){0};
}

const char *made_hash(char digit)
{
    char digits[65] = {0};
    memset(digits, digit, sizeof digits - 1);
    return test_format("%s", digits);
}

static struct metrics read_metrics(const char *given, struct arena *arena)
{
    struct metrics metrics = {0};
    char *rest = arena_printf(arena, "wall_seconds=1.0 peak_rss_bytes=1 %s", given);
    for (char *word; (word = strsep(&rest, " "));) {
        const char *name = strsep(&word, "=");
        int64_t integer = 0;
        double real = 0;
        if (!word)
            continue;
        cr_assert(number_parse_real(word, &real), "%s", word);
        metrics_set(&metrics,
                    number_parse_integer(word, &integer)
                        ? metric_integer(name, integer, REDUCTION_SUM)
                        : metric_real(name, real, REDUCTION_MAX),
                    arena);
    }
    return metrics;
}

struct record made_run_record(struct made_run *run, const char *cell, const char *arm, int rep,
                              const char *metrics)
{
    const struct campaign *campaign = run->folder->campaign;
    int index = (int)(campaign_find_arm(campaign, arm) - campaign->arms);
    struct record_file *file = arena_alloc(&run->arena, 1, sizeof *file);
    struct record_rank *rank = arena_alloc(&run->arena, 1, sizeof *rank);
    cr_assert(file && rank);
    *file = (struct record_file){.path = "/program", .sha256 = made_hash('a')};
    *rank = (struct record_rank){.host = "n1", .affinity = "0", .peak_rss_bytes = 1};
    return (struct record){.run = run->folder->id,
                           .allocation = run->allocation.text,
                           .cell = cell,
                           .arm = arm,
                           .rep = rep,
                           .position = rep % 2 ? (int)campaign->arm_count - 1 - index : index,
                           .started = run->folder->created,
                           .invocation = made_hash((char)('0' + index)),
                           .identity = file->sha256,
                           .files = file,
                           .file_count = 1,
                           .pinned = true,
                           .per_rank = rank,
                           .per_rank_count = 1,
                           .metrics = read_metrics(metrics, &run->arena)};
}

const char *made_run_write(struct made_run *run, const struct record *record)
{
    const struct campaign *campaign = run->folder->campaign;
    struct error error;
    if (!file_exists(test_format("%s/allocations/%s.json", run->folder->path, record->allocation)))
        cr_assert(run_folder_write_allocation(
            run->folder, &(struct allocation){.id = record->allocation, .run = record->run},
            &error));
    cr_assert(run_folder_write_record(run->folder, record, false, &error), "%s", error.message);
    struct launch_name name = launch_name(
        (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells), record->rep,
        (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms), record->allocation);
    return test_format("%s/records/%s.json", run->path, name.text);
}

const char *made_run_add(struct made_run *run, const char *cell, const char *arm, int rep,
                         const char *metrics)
{
    struct record record = made_run_record(run, cell, arm, rep, metrics);
    return made_run_write(run, &record);
}

void made_run_fill(struct made_run *run, const char *cell, const char *arm, const char *metrics)
{
    for (int rep = 0; rep < run->folder->campaign->reps; rep++)
        (void)made_run_add(run, cell, arm, rep, metrics);
}
