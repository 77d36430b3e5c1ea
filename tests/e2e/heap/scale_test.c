/* `evenarm scale`, and the shipped campaign that plants a table. */
#include "tests/e2e/heap/ledgers.h"
#include "tests/support/validate.h"

#include <string.h>

TestSuite(scale, .init = scratch_enter, .fini = scratch_leave);

/* The arm's worst site in a verdict. */
static const json_t *worst_site(const char *path, const char *arm)
{
    size_t index;
    const json_t *site;
    const json_t *sites = json_object_get(scratch_read_json(path), "memory_sites");
    json_array_foreach (sites, index, site) {
        if (strcmp(json_string_value(json_object_get(site, "arm")), arm) == 0)
            return site;
    }
    cr_assert_fail("%s has no site of arm %s", path, arm);
    return NULL;
}

/* `members` is a JSON object that the site must include. */
static void expect_site(const json_t *site, const char *members)
{
    json_auto_t *wanted = json_loads(members, 0, NULL);
    cr_assert_not_null(wanted, "%s", members);
    const char *key;
    const json_t *value;
    json_object_foreach (wanted, key, value) {
        cr_expect(json_equal(json_object_get(site, key), value), "%s is not as in %s", key,
                  members);
    }
}

Test(scale, names_the_planted_table_from_2_to_16_ranks)
{
    expect_status(shell("mpicc -g '%s' -o solver", test_source("campaigns/growth/halo.c")), 0);
    struct outcome outcome = shell("evenarm scale --env OMPI_MCA_orte_allowed_exit_without_sync=1 "
                                   "--env OMPI_MCA_pml=ob1 --env OMPI_MCA_btl=self,vader "
                                   "--ranks 2,4,8,16 --json v.json --html r.html './solver table'");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "turns upward near ranks = 2048");
    expect_site(worst_site("v.json", "A"),
                "{\"function\": \"halo_create\", \"file\": \"halo.c\", \"line\": 23, \"object\": "
                "\"solver\", \"in_mpi\": false, \"bytes_per_rank\": [128, 256, 512, 1024], "
                "\"growth\": \"P\", \"predicted_bytes_per_rank\": 262144}");
    expect_contains(scratch_read("r.html"), "Sites that do not fall");
    expect_status(validate_formats("v.json"), 0);
}

/* The campaign, on fewer ranks. */
Test(scale, the_planted_campaign_holds_in_each_language)
{
    struct outcome outcome = shell(
        "cp '%s'/halo.* . && sed 's/\\[2, 4, 8, 16, 64]/[1, 2, 4]/; s/\\[p2, p4, p8, p16]/[p1, p2, "
        "p4]/; s/p64/p4/' '%s' > c.yaml && evenarm run c.yaml --out out --json v.json",
        test_source("campaigns/growth"), test_source("campaigns/growth/planted.yaml"));
    expect_status(outcome, 0);
    expect_contains(outcome.out, "1 fails but is waived");
    static const struct {
        const char *arm;
        int line;
    } planted[] = {{"table", 23}, {"wrapped", 28}, {"cxx", 16}, {"fortran", 17}};
    for (size_t i = 0; i < sizeof planted / sizeof *planted; i++)
        expect_site(worst_site("v.json", planted[i].arm),
                    test_format("{\"line\": %d, \"growth\": \"P\", \"predicted_bytes_per_rank\": "
                                "262144}",
                                planted[i].line));
}

static void write_world(void)
{
    scratch_write("w.c", "#include <stdlib.h>\n"
                         "int main(int argc, char **argv) {\n"
                         "  size_t parts = atoi(argv[1]); void *data = malloc(1 << 20);\n"
                         "  void *pairs = malloc(PAIR * parts * parts);\n"
                         "  if (argc > 2 && parts == 16) abort();\n"
                         "  return !data || !pairs;\n"
                         "}\n");
}

Test(scale, steps_a_variable_and_judges_the_last_ref)
{
    write_world();
    expect_status(shell("git init -q && git config user.name t && git config user.email t@t && "
                        "echo -DPAIR=32 > flags && git add w.c flags && git commit -qm old && "
                        "echo -DPAIR=0 > flags && git commit -qam new"),
                  0);
    const char *scale = "evenarm scale --over n=2,4,8,16 --build 'cc -g @flags w.c -o w' './w {n}'";
    expect_status(shell("%s --refs HEAD~..HEAD --out out --json v.json", scale), 0);
    expect_site(worst_site("v.json", "HEAD~"),
                "{\"line\": 4, \"growth\": \"P\", \"bytes_per_rank\": [64, 128, 256, 512]}");
    expect_status(shell("%s --refs HEAD~", scale), 1);
    expect_status(shell("%s --refs HEAD~ --at 128", scale), 0);
    expect_contains(shell("evenarm collate out").out, "32 P");
}

Test(scale, a_gap_gives_no_law_and_no_pass)
{
    write_world();
    scratch_write("pool.c", "static char pool[1 << 22]; static unsigned long used;\n"
                            "void *malloc(unsigned long n) {return pool + (used += n + 16) - n;}\n"
                            "void free(void *p) {}\n");
    expect_status(shell("cc -DPAIR=0 w.c -o w && cc -DPAIR=0 -static w.c -o static && "
                        "cc -DPAIR=0 w.c pool.c -o pooled"),
                  0);
    static const char *const cases[][2] = {{"./static {n}", "linked statically"},
                                           {"./pooled {n}", "its own allocator"},
                                           {"./w {n} dies", "no rep is complete"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = shell(
            "evenarm scale --over n=2,4,8,16 --out out%zu --json v.json '%s'", i, cases[i][0]);
        expect_status(outcome, 3);
        expect_contains(outcome.out, cases[i][1]);
        cr_expect_eq(json_array_size(json_object_get(scratch_read_json("v.json"), "memory_sites")),
                     0);
    }
}

Test(scale, bad_ladders_are_refused_before_any_launch)
{
    static const char *const cases[][2] = {
        {"--ranks 2,4 true", "too short to fit"},
        {"--ranks 2,4,4,8 true", "above the one before it"},
        {"--ranks 2,four,8 true", "\"four\" is not a whole number"},
        {"--at 2 true", "--at must be above"},
        {"--over 2,4,8 true", "NAME=LIST"},
        {"--over n=2,4,8 'echo ${n}'", "neither in"},
        {"--over n=2,4,8 --ranks 1,2 'echo {n}'", "one number"},
        {"", "give the command"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = shell("evenarm scale %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
}
