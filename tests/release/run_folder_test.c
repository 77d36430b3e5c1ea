/* Run folders of the release still collate and resume. */
#include "tests/release/fixtures.h"

#include <math.h>

TestSuite(released_run, .init = study_enter, .fini = scratch_leave);

/* Members of a verdict whose text may be reworded or added to. */
static bool is_prose(const char *key)
{
    static const char *const keys[] = {"reason", "statement", "detail", "findings", "notes", NULL};
    for (size_t i = 0; keys[i]; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Objects may gain members; everything else stays. */
static void expect_kept(json_t *released, json_t *now, const char *place)
{
    cr_assert_not_null(now, "%s is gone", place);
    json_t *value = NULL;
    if (json_is_object(released)) {
        const char *key = NULL;
        json_object_foreach (released, key, value) {
            if (is_prose(key))
                cr_expect_not_null(json_object_get(now, key), "%s.%s is gone", place, key);
            else
                expect_kept(value, json_object_get(now, key), test_format("%s.%s", place, key));
        }
    } else if (json_is_array(released)) {
        cr_assert_eq(json_array_size(now), json_array_size(released), "%s changed length", place);
        size_t i = 0;
        json_array_foreach (released, i, value)
            expect_kept(value, json_array_get(now, i), test_format("%s[%zu]", place, i));
    } else if (json_is_real(released)) {
        double expected = json_real_value(released);
        cr_expect_float_eq(json_number_value(now), expected, 1e-12 * fabs(expected),
                           "%s was %.17g and is %.17g", place, expected, json_number_value(now));
    } else {
        cr_expect(json_equal(released, now), "%s changed", place);
    }
}

static json_t *collate(const char *folder, int status)
{
    expect_status(shell("evenarm collate %s --json verdict.json", folder), status);
    return scratch_read_json("verdict.json");
}

static const char *record_hashes(const char *folder)
{
    struct outcome outcome = shell("sha256sum %s/records/*.json", folder);
    expect_status(outcome, 0);
    return outcome.out;
}

static void check_finished(const char *name, int status)
{
    const char *folder = test_format("%s-finished", name);
    json_t *released = scratch_read_json(test_format("%s-verdict.json", name));
    const char *records = record_hashes(folder);
    expect_kept(released, collate(folder, status), "with the released database: verdict");

    expect_status(shell("./start %s %s", name, folder), status);
    cr_expect_str_eq(record_hashes(folder), records);
    expect_status(shell("rm %s/results.db", folder), 0);
    expect_kept(released, collate(folder, status), "from the records: verdict");
}

/* Returns the verdict of the resumed run. */
static json_t *check_killed(const char *name, int status)
{
    const char *folder = test_format("%s-killed", name);
    scratch_write("records.sha256", record_hashes(folder));
    json_t *verdict = collate(folder, 3);
    cr_expect(json_is_false(json_object_get(verdict, "complete")));

    expect_status(shell("./start %s %s", name, folder), status);
    verdict = collate(folder, status);
    cr_expect(json_is_true(json_object_get(verdict, "complete")));
    expect_status(shell("sha256sum --check records.sha256"), 0);
    /* The kill came in rep 2. Reps 0 and 1 of the first cell are not measured again. */
    cr_expect_str_eq(shell("ls %s/records/c0000-r00000[01]-*.json | wc -l", folder).out, "4\n");
    return verdict;
}

/* For the campaigns whose metrics depend only on the arm and the rep. */
static void check_killed_ends_as_finished(const char *name, int status)
{
    json_t *resumed = check_killed(name, status);
    json_t *released = scratch_read_json(test_format("%s-verdict.json", name));
    json_object_del(released, "run");
    expect_kept(released, resumed, "resumed: verdict");
}

Test(released_run, fixed_reps_with_a_gate_and_an_assertion)
{
    check_finished("fixed", 0);
    check_killed_ends_as_finished("fixed", 0);
}

Test(released_run, a_failing_assertion)
{
    check_finished("failing", 1);
    check_killed_ends_as_finished("failing", 1);
}

Test(released_run, automatic_reps)
{
    check_finished("auto", 0);
    check_killed_ends_as_finished("auto", 0);
}

Test(released_run, ranks)
{
    check_finished("ranks", 0);
    check_killed_ends_as_finished("ranks", 0);
}

Test(released_run, arms_built_from_git)
{
    /* The release, too, needs the repository at the path that it recorded. */
    expect_status(shell("sed -i \"s,/srv/study,$PWD,\" refs-*/builds.json"), 0);
    check_finished("refs", 0);
    check_killed_ends_as_finished("refs", 0);
}

Test(released_run, ab)
{
    check_finished("ab", 0);
    check_killed("ab", 0);
}
