/* The input and the yardstick of campaigns/collate-speed.yaml.
 *
 *     collate-bench write FOLDER COUNT   a run of COUNT records, each with 30 metrics
 *     collate-bench parse FOLDER         has jansson parse each record, and nothing more */
#include "schemas/run/run_folder.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"
#include "schemas/util/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ARMS = 2,
    CELLS = 5,
    METRICS = 30
};

static const char campaign_tail[] =
    "schema: evenarm.campaign/1\n"
    "name: many-records\n"
    "command: [./solver, '{arm}', '{size}']\n"
    "arms: [{name: old}, {name: new}]\n"
    "matrix: {size: [1, 2, 4, 8, 16]}\n"
    "compare: [wall_seconds, peak_rss_bytes, state_bytes, step3_seconds]\n"
    "exact: [state_bytes]\n"
    "same_work: [world]\n"
    "assert:\n"
    "  - {name: saving, holds: old.state_bytes - new.state_bytes == 64 * new.world}\n"
    "  - {name: falls, falls: new.state_bytes / new.world, over: new.world}\n"
    "  - {name: constant, constant: new.state_bytes, by: new.world}\n"
    "  - {name: no slower, gate: wall_seconds, not_higher_by: 5%}\n"
    "tables:\n"
    "  - {name: memory, ladder: state_bytes / world, over: world}\n"
    "  - {name: time, matrix: [wall_seconds, step3_seconds]}\n";

struct writer {
    struct run_folder *folder;
    struct id allocation;
    char names[METRICS][24];
    uint64_t seed;
};

static bool write_record(struct writer *writer, size_t cell, int rep, size_t arm,
                         struct error *error)
{
    static const char *const hashes[ARMS] = {
        "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b",
        "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35"};
    const struct campaign *campaign = writer->folder->campaign;
    int64_t world = INT64_C(1) << cell;
    int64_t peak = 50000000 + 4096 * (int64_t)random_below(&writer->seed, 100);
    double wall = 1 + 0.01 * random_unit(&writer->seed);
    struct metric metrics[METRICS] = {
        metric_real("wall_seconds", wall, REDUCTION_MAX),
        metric_integer("peak_rss_bytes", peak, REDUCTION_MAX),
        metric_integer("world", world, REDUCTION_ONE),
        metric_integer("state_bytes", 1000000 + (arm ? 64 : 128) * world, REDUCTION_SUM)};
    for (size_t i = 4; i < METRICS; i++)
        metrics[i] =
            i % 2 ? metric_integer(writer->names[i], peak / (int64_t)i, REDUCTION_UNKNOWN)
                  : metric_real(writer->names[i], random_unit(&writer->seed), REDUCTION_UNKNOWN);
    const char *words[] = {"./solver", campaign->arms[arm].name, "8", NULL};
    struct record_file file = {.path = "/home/user/solver", .sha256 = hashes[arm]};
    struct record_rank rank = {
        .host = "node1", .affinity = "0", .wall_seconds = wall, .peak_rss_bytes = peak};
    struct timestamp started = timestamp_now();
    struct record record = {.run = writer->folder->id,
                            .allocation = writer->allocation.text,
                            .cell = campaign->cells[cell].name,
                            .arm = campaign->arms[arm].name,
                            .rep = rep,
                            .position = (rep + (int)arm) % ARMS,
                            .started = started.text,
                            .command = {words, ARRAY_COUNT(words) - 1},
                            .invocation = hashes[arm],
                            .identity = hashes[arm],
                            .files = &file,
                            .file_count = 1,
                            .pinned = true,
                            .per_rank = &rank,
                            .per_rank_count = 1,
                            .metrics = {.items = metrics, .count = METRICS}};
    return run_folder_write_record(writer->folder, &record, false, error);
}

static bool write_run(const char *path, int reps, struct error *error)
{
    char text[sizeof campaign_tail + 32];
    snprintf(text, sizeof text, "reps: %d\n%s", reps, campaign_tail);
    struct campaign *campaign = campaign_parse(text, strlen(text), "many-records", "/", error);
    struct writer writer = {.folder = campaign ? run_folder_create(path, campaign, error) : NULL,
                            .allocation = id_create()};
    for (size_t i = 4; i < METRICS; i++)
        snprintf(writer.names[i], sizeof writer.names[i], "step%zu_%s", i / 2,
                 i % 2 ? "bytes" : "seconds");
    bool ok = writer.folder != NULL;
    if (ok && !writer.folder->resumed) {
        struct allocation allocation = {.id = writer.allocation.text, .run = writer.folder->id};
        ok = run_folder_write_allocation(writer.folder, &allocation, error);
    }
    for (size_t cell = 0; ok && !writer.folder->resumed && cell < CELLS; cell++)
        for (int rep = 0; ok && rep < reps; rep++)
            for (size_t arm = 0; ok && arm < ARMS; arm++)
                ok = write_record(&writer, cell, rep, arm, error);
    run_folder_destroy(writer.folder);
    campaign_destroy(campaign);
    return ok;
}

/* json_load_file() reads a character at a time, which would flatter the collator. */
static bool parse_file(const char *path, struct error *error)
{
    char bytes[16384];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_errno(error, STATUS_BAD_INPUT, "%s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    json_t *record = json_loadb(bytes, size, 0, NULL);
    bool ok = record || error_set(error, STATUS_BAD_INPUT, "%s: not JSON", path);
    json_decref(record);
    return ok;
}

static bool parse_run(const char *path, struct error *error)
{
    struct run_folder *folder = run_folder_open(path, error);
    struct arena arena = {0};
    struct text_list paths = {0};
    bool ok = folder && run_folder_list_records(folder, &arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = parse_file(paths.items[i], error);
    arena_release(&arena);
    run_folder_destroy(folder);
    return ok;
}

int main(int argc, char **argv)
{
    struct error error = {STATUS_BAD_INPUT,
                          "usage: collate-bench write FOLDER COUNT | parse FOLDER"};
    int64_t count = 0;
    bool ok = false;
    if (argc == 3 && strcmp(argv[1], "parse") == 0)
        ok = parse_run(argv[2], &error);
    else if (argc == 4 && strcmp(argv[1], "write") == 0 && number_parse_integer(argv[3], &count) &&
             count > 0 && count <= CAMPAIGN_MAX_LAUNCHES)
        ok = write_run(argv[2], (int)count / (ARMS * CELLS), &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? EXIT_SUCCESS : (int)error.status;
}
