/* The CI gate on the real engine: it passes, and it is able to fail. */
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "tests/support/support.h"

#include <glob.h>

TestSuite(gate, .init = scratch_enter, .fini = scratch_leave);

/* Copies the run, with one byte more in one record of the sparse arm. */
static void copy_with_a_byte_added(void)
{
    expect_status(shell("cp -r run off && rm off/results.db"), 0);
    glob_t records;
    cr_assert_eq(glob("off/records/*.json", 0, NULL, &records), 0);
    for (size_t i = 0; i < records.gl_pathc; i++) {
        json_t *record = scratch_read_json(records.gl_pathv[i]);
        if (strcmp(json_string_value(json_object_get(record, "arm")), "sparse") != 0)
            continue;
        json_t *bytes = json_object_get(json_object_get(record, "metrics"), "graph_bytes");
        struct error error;
        cr_assert_eq(json_integer_set(bytes, json_integer_value(bytes) + 1), 0);
        cr_assert(json_write_output(records.gl_pathv[i], record, &error));
        break;
    }
    globfree(&records);
}

/* One test, so that the launches are made once. They are cut to one rep on one rank, since other
 * tests share the cores; memory depends on the world alone. */
Test(gate, passes_on_sparse_and_fails_on_dense_or_a_wrong_byte)
{
    if (!file_exists(TEST_BINARY_DIR "/bin/evenarm-engine"))
        cr_skip_test("the engine is not built");
    expect_status(
        shell("ln -s '%s' problems && sed -E -e 's/^reps: .*/reps: 1/' -e '/1x16/d' "
              "-e 's/ranks: 2, vars: .partitions: 32/vars: {partitions: 64/' "
              "-e 's/ranks: 2, vars: .partitions: 16/vars: {partitions: 32/' "
              "-e 's/ranks: 2, vars: .partitions: [28]/vars: {partitions: 16/' '%s' >gate.yaml",
              test_source("campaigns/problems"), test_source("campaigns/graph-memory-gate.yaml")),
        0);
    expect_status(shell("evenarm run gate.yaml --out run"), STATUS_OK);

    struct outcome dense = shell("sed '/falls:/s/sparse/dense/g' gate.yaml >dense.yaml && "
                                 "evenarm collate run --campaign dense.yaml --db dense.db");
    expect_status(dense, STATUS_FAILED);
    expect_contains(dense.out, "FAIL  per-rank memory falls");
    expect_contains(dense.out, "32 -> 64");

    copy_with_a_byte_added();
    struct outcome off = shell("evenarm collate off");
    expect_status(off, STATUS_FAILED);
    expect_contains(off.out, "FAIL  drop is slots freed less core growth");
}
