#include "collator/data/builder.h"
#include "collator/store/query.h"
#include "tests/collator/check/judged.h"

#include <stdlib.h>

TestSuite(store, .init = scratch_enter, .fini = judged_leave);

static struct store *open_store(const char *path, enum store_mode mode)
{
    struct error error;
    struct store *store = store_open(path, mode, &error);
    cr_assert_not_null(store, "%s", error.message);
    return store;
}

static struct dataset *load(struct store *store, const char *run)
{
    struct error error;
    struct dataset *data = store_load(store, run, &error);
    cr_assert_not_null(data, "%s", error.message);
    return data;
}

static struct value value_of(const struct dataset *data, size_t rep, size_t arm, const char *metric)
{
    struct value value;
    cr_assert(dataset_launch_value(data->cells[0].reps[rep].launches[arm],
                                   dataset_find_metric(data, metric), &value));
    return value;
}

/* Arm a has a + 2 samples, each with 23 metrics, so that values go in batches and singly. */
static struct dataset *make_samples(void)
{
    struct dataset_builder *builder = dataset_builder_create("import-1", "samples", "", false);
    struct dataset_value values[23];
    (void)dataset_builder_cell(builder, "c", 3, NULL, 0);
    for (size_t i = 0; i < 23; i++)
        (void)dataset_builder_metric(builder, test_format("m%zu", i), i ? NULL : "max");
    for (size_t arm = 0; arm < 2; arm++) {
        (void)dataset_builder_arm(builder, arm ? "b" : "a", arm ? 0 : DATASET_NONE, false);
        for (int rep = 0; rep < (int)arm + 2; rep++) {
            for (uint32_t i = 0; i < 22; i++)
                values[i] = (struct dataset_value){i, true, .integer = INT64_MAX - i - rep};
            values[22] = (struct dataset_value){22, false, .real = 2.0};
            struct dataset_launch launch = {
                .arm = arm, .rep = rep, .source = "one.json", .values = values, .value_count = 23};
            dataset_builder_launch(builder, &launch, true);
        }
    }
    return dataset_builder_finish(builder);
}

Test(store, imported_samples_come_back_as_they_went_in)
{
    struct error error;
    struct dataset *samples = make_samples();
    struct store *store = open_store("file:odd?name.db", STORE_WRITE);
    for (int twice = 0; twice < 2; twice++)
        cr_assert(store_import(store, samples, "one.json", &error), "%s", error.message);
    struct dataset *data = load(store, "import-1");
    cr_expect(!data->paired && data->arms[1].baseline == 0);
    cr_expect(data->cells[0].series[0].obtained == 2 && data->cells[0].series[1].obtained == 3);
    cr_expect_null(data->cells[0].reps[2].launches[0]);
    for (int i = 0; i < 22; i++)
        cr_expect_eq(value_of(data, 2, 1, test_format("m%d", i)).numerator, INT64_MAX - i - 2);
    cr_expect_eq(value_of(data, 0, 0, "m22").kind, VALUE_REAL);
    cr_expect_str_eq(data->metrics[0].reduction, "max");
    expect_status(shell("test -s 'file:odd?name.db'"), 0);
    dataset_destroy(data);
    dataset_destroy(samples);
    store_close(store);
}

Test(store, a_launch_keeps_its_placement_files_and_config)
{
    struct made_run *run = judged_start("run", "reps: 1\narms: [{name: only}]\n");
    struct record record = made_run_record(run, "default", "only", 0, "");
    struct record_rank ranks[] = {
        {.rank = 0, .host = "n1", .affinity = "0-3"},
        {.rank = 1, .host = "n1", .affinity = "4-7"},
        {.rank = 2, .host = "n2", .affinity = "0-3", .peak_rss_bytes = 9}};
    record.per_rank = ranks;
    record.per_rank_count = 3;
    record.config = "{\"layout\":\"sparse\",\"level\":3}";
    (void)made_run_write(run, &record);
    const struct report *report = judged_by(
        "assert: [{holds: only.ranks == 3 and only.hosts == 2 and only.config.level == 3 and "
        "only.config.layout == 'sparse'}]");
    cr_expect_eq(report->status, STATUS_OK, "%s", report->assertions->detail);
    const struct dataset_series *series = report->data->cells[0].series;
    cr_assert(series->rank_count == 3 && report->data->arms->file_count == 1);
    cr_expect_str_eq(series->ranks[1].cpus, "4-7");
    cr_expect_eq(series->ranks[2].peak_rss_bytes, 9);
    cr_expect_str_eq(report->data->arms->files->path, "/program");
}

static const char *ask(struct store *store, const char *sql)
{
    struct error error;
    json_t *answer = store_query(store, &(struct query){.sql = sql, .seconds = 60}, &error);
    cr_assert_not_null(answer, "%s", error.message);
    char *rows = json_dumps(json_object_get(answer, "rows"), JSON_COMPACT);
    const char *copy = test_format("%s", rows);
    free(rows);
    json_decref(answer);
    return copy;
}

Test(store, medians_of_odd_and_even_counts)
{
    struct error error;
    struct dataset *samples = make_samples();
    struct store *store = store_open_in_memory(&error);
    cr_assert(store && store_import(store, samples, "", &error));
    dataset_destroy(samples);
    cr_expect_str_eq(ask(store, "SELECT reps, most - median, most - least FROM medians"
                                " WHERE metric = 'm0' AND arm = 'b'"),
                     "[[3,1,2]]");
    store_close(store);

    struct made_run *run = judged_start("run", "reps: 4\narms: [{name: only}]\n");
    for (int rep = 0; rep < 4; rep++)
        (void)made_run_add(run, "default", "only", rep, test_format("n=%d", (3 - rep) * (3 - rep)));
    (void)judged();
    store = open_store("run/results.db", STORE_READ);
    cr_expect_str_eq(ask(store, "SELECT least, median, most FROM medians WHERE metric = 'n'"),
                     "[[0,2.5,9]]");
    store_close(store);
}

/* The file was written by evenarm 0.1.0 and is never made again: every later version must read it,
 * and add to it. */
Test(store, a_version_1_database_is_read_and_extended)
{
    static const char *const views[][2] = {
        {"SELECT campaign, status, launches FROM runs", "[[\"model\",0,12]]"},
        {"SELECT count(*) FROM arms, cells, allocations", "[[6]]"},
        {"SELECT count(*) FROM launches JOIN ranks USING (launch)", "[[12]]"},
        {"SELECT sum(value) FROM measurements WHERE metric = 'world'", "[[448]]"},
        {"SELECT max(median) FROM medians WHERE metric = 'total_bytes'", "[[5242880]]"},
        {"SELECT count(DISTINCT arm) FROM files", "[[2]]"},
        {"SELECT DISTINCT test, verdict FROM comparisons", "[[\"exact\",\"lower\"]]"},
        {"SELECT waiver FROM assertions WHERE outcome = 'waived'",
         "[[\"dense is only kept as the oracle for sparse\"]]"},
        {"SELECT count(*) FROM findings WHERE kind != 'warning'", "[[0]]"},
    };
    expect_status(shell("cp '%s' old.db", test_source("tests/collator/store/version-1.db")), 0);
    struct store *store = open_store("old.db", STORE_READ);
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        cr_expect_str_eq(ask(store, views[i][0]), views[i][1], "%s", views[i][0]);
    store_close(store);

    struct made_run *run =
        judged_start("run", "reps: 1\narms: [{name: dense}]\ncells: [{name: size=16}]\n");
    made_run_fill(run, "size=16", "dense", "slots=256");
    const char *identity = "assert: [{holds: dense.slots == reference.dense.slots}]\n";
    store = open_store("old.db", STORE_READ);
    const char *id = ask(store, "SELECT run FROM runs");
    store_close(store);
    (void)judged_by(test_format("%sreference: {run: %.*s}", identity, (int)strlen(id) - 4, id + 2));
    struct collate_options options = {.database = "old.db", .campaign = "edited.yaml"};
    cr_expect_eq(judged_with(options)->status, STATUS_OK);
    store = open_store("old.db", STORE_READ);
    cr_expect_str_eq(ask(store, "SELECT count(*) FROM launches"), "[[13]]");
    store_close(store);
}
