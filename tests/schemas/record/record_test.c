#include "schemas/record/result.h"
#include "schemas/run/pairing.h"
#include "schemas/util/json.h"
#include "tests/schemas/campaign/fixture.h"

#define TWO_ARMS "command: x\narms: [{name: a}, {name: ../b}]\nreps: 4\nmatrix: {n: [1, 2]}\n"

static struct arena arena;
static struct error error;
static struct run_folder *folder;

static void leave(void)
{
    run_folder_destroy(folder);
    arena_release(&arena);
    scratch_leave();
}

TestSuite(record, .init = scratch_enter, .fini = leave);

static bool create(const char *body)
{
    run_folder_destroy(folder);
    folder = run_folder_create("out", fixture_campaign(body), &error);
    return folder != NULL;
}

static struct record plain_record(const char *cell, const char *arm)
{
    return (struct record){.run = folder->id, .allocation = "1", .cell = cell, .arm = arm};
}

static bool read_result(const char *text, struct result *result)
{
    scratch_write("r.json", text);
    json_t *document = json_read_file("r.json", RESULT_MAX_BYTES, &error);
    bool ok = document && result_from_json(document, "r.json", &arena, result, &error);
    json_decref(document);
    return ok;
}

Test(record, comes_back_as_it_was_written)
{
    cr_assert(create(TWO_ARMS), "%s", error.message);
    const char *words[] = {"x", "bad \xFF byte"};
    struct record_rank rank = {
        .rank = 1, .host = "n1", .peak_rss_bytes = 1LL << 40, .peak_reset = true};
    struct record_file file = {.path = "/bin/x", .sha256 = "ab"};
    struct record written = plain_record("n=2", "../b");
    written.rep = 3;
    written.status = LAUNCH_TIMEOUT;
    written.command = (struct text_list){words, 2};
    written.per_rank = &rank;
    written.files = &file;
    written.per_rank_count = written.file_count = 1;
    written.config = "{\"layout\":\"sparse\"}";
    metrics_set(&written.metrics, metric_real("big", 1, REDUCTION_ONE), &arena);
    metrics_set(&written.metrics, metric_integer("big", INT64_MAX, REDUCTION_SUM), &arena);
    metrics_set(&written.metrics, metric_real("whole", 2, REDUCTION_UNKNOWN), &arena);
    cr_assert(run_folder_write_record(folder, &written, true, &error), "%s", error.message);
    cr_expect(!run_folder_write_record(folder, &written, false, &error));

    struct record read;
    cr_assert(record_read("out/records/c0001-r000003-a01-1.json", &arena, &read, &error), "%s",
              error.message);
    cr_expect(read.rep == 3 && read.status == LAUNCH_TIMEOUT && !read.cause && !read.files[0].md5);
    cr_expect_str_eq(read.command.items[1], "bad ? byte");
    cr_expect_str_eq(read.config, written.config);
    cr_expect(read.per_rank[0].peak_rss_bytes == 1LL << 40 && read.per_rank[0].peak_reset);
    cr_assert_eq(read.metrics.count, 2);
    const struct metric *big = metrics_find(&read.metrics, "big");
    cr_expect(big->is_integer && big->integer == INT64_MAX && big->reduction == REDUCTION_SUM);
    cr_expect(!metrics_find(&read.metrics, "whole")->is_integer);
}

Test(record, an_allocation_comes_back_too)
{
    cr_assert(create(TWO_ARMS));
    struct id id = id_create();
    struct allocation written = {
        .id = id.text, .run = folder->id, .machine = {.cores = 28, .load = 0.5}};
    struct allocation read;
    struct text_list paths;
    cr_assert(run_folder_write_allocation(folder, &written, &error));
    cr_assert(run_folder_list_allocations(folder, &arena, &paths, &error) && paths.count == 1);
    cr_assert(allocation_read(paths.items[0], &arena, &read, &error));
    cr_expect(read.machine.cores == 28 && read.machine.load == 0.5 && !read.machine.governor);
    cr_expect(strcmp(folder->id, read.id) < 0);
}

Test(record, results_take_quoted_numbers_and_refuse_other_text)
{
    struct result result;
    cr_assert(read_result(
        "{\"metrics\": {\"a\": \"9007199254740993\", \"b\": \"1e-4\", \"c\": null, \"d\": true}}",
        &result));
    cr_assert_eq(result.metrics.count, 3);
    cr_expect_eq(result.metrics.items[0].integer, 9007199254740993);
    cr_expect_eq(result.metrics.items[1].real, 1e-4);
    cr_expect_eq(result.metrics.items[2].integer, 1);
    static const char *const cases[][2] = {
        {"{\"metrics\":\n{\"a\": -nan}}", "r.json:2:"},
        {"{\"metrics\": {\"a\": \"1,5\"}}",
         "metric \"a\" must be a finite number or null, not \"1,5\""},
        {"{\"metrics\": {\"a b\": 1}}", "cannot name a metric"},
        {"{\"a\": 1}", "no \"metrics\""},
        {"{\"schema\": \"evenarm.result/2\", \"metrics\": {}}", "upgrade"},
        {"{\"metrics\": {\"a\": 1}, \"reductions\": {\"a\": \"avg\"}}", "reduction of \"a\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect(!read_result(cases[i][0], &result));
        expect_contains(error.message, cases[i][1]);
    }
}

Test(record, a_folder_resumes_only_the_same_launches)
{
    cr_assert(create(TWO_ARMS) && !folder->resumed);
    const char *id = test_format("%s", folder->id);
    cr_assert(create(TWO_ARMS "timeout: 5m") && folder->resumed);
    cr_expect_str_eq(folder->id, id);
    cr_expect_str_eq(folder->campaign->folder, "/here");
    cr_expect_eq(folder->campaign->cells[0].timeout_seconds, 300);
    struct record record = plain_record("n=1", "a");
    cr_assert(run_folder_write_record(folder, &record, false, &error));
    cr_expect(!create(TWO_ARMS "warmup: 1"));
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    expect_lacks(scratch_read("out/campaign.yaml"), "warmup");
}

Test(record, a_run_that_never_began_takes_any_edit)
{
    cr_assert(create(TWO_ARMS));
    scratch_write("out/builds.json", "{}");
    cr_assert(create(TWO_ARMS "warmup: 1"), "%s", error.message);
    cr_expect_eq(folder->campaign->warmup, 1);
    expect_lacks(shell("ls out").out, "builds.json");
    scratch_write("out/slurm/jobs.json", "{}");
    cr_expect(!create(TWO_ARMS "warmup: 2"));
}

Test(record, a_folder_of_other_things_is_left_alone)
{
    scratch_write("out/campaign.yaml", "mine");
    cr_expect(!create(TWO_ARMS));
    cr_expect_str_eq(shell("ls -A out; cat out/*").out, "campaign.yaml\nmine");
    cr_expect_null(run_folder_open("out", &error));
    expect_contains(error.message, "not a run folder");
}

Test(record, a_start_that_was_killed_is_finished_later)
{
    cr_assert(create(TWO_ARMS));
    expect_status(shell("cd out && rm -r run.json records logs allocations && echo > .tmp-1"), 0);
    cr_expect(create(TWO_ARMS), "%s", error.message);
}

static bool count_record(void *counts, const struct record *record, struct error *unused)
{
    (void)record;
    (void)unused;
    ((int *)counts)[0]++;
    return true;
}

static void count_damage(void *counts, const struct error *why)
{
    expect_contains(why->message, "/out/records/");
    ((int *)counts)[1]++;
}

Test(record, a_damaged_record_harms_no_other)
{
    cr_assert(create(TWO_ARMS));
    struct record records[] = {plain_record("n=1", "a"), plain_record("n=1", "../b"),
                               plain_record("n=2", "a")};
    for (size_t i = 0; i < 3; i++)
        cr_assert(run_folder_write_record(folder, &records[i], false, &error));
    expect_status(
        shell("cd out/records && f=$(ls c0001*) && head -c 50 $f > cut.json && mkfifo pipe.json"
              " && sed 's/\"run\": \"/&x/' $f > other-run.json && cp $f .tmp-1"
              " && sed 's/\"rep\": 0/\"rep\": 4/' $f > late.json"
              " && sed 's/\"rep\": 0/\"rep\": \"x\"/' $f > type.json"),
        0);
    int counts[2] = {0};
    struct record_visitor visitor = {count_record, count_damage, counts};
    cr_assert(run_folder_visit_records(folder, NULL, visitor, &error));
    cr_expect(counts[0] == 3 && counts[1] == 4);
    struct pairing *pairing = pairing_read(folder, &folder->campaign->cells[0], &error);
    cr_expect_eq(pairing_state(pairing, 0, 0), REP_DONE);
    cr_expect_eq(pairing_state(pairing, 1, 0), REP_MISSING);
    pairing_destroy(pairing);
}
