#include "schemas/site/site.h"

#include "schemas/util/array.h"
#include "tests/support/support.h"

#include <stdlib.h>

TestSuite(site, .init = scratch_enter, .fini = scratch_leave);

#define HEAD "schema: evenarm.site/1\nname: here\n"

static struct site *load(const char *name)
{
    struct error error;
    struct site *site = site_load(name, &error);
    cr_assert_not_null(site, "%s", error.message);
    return site;
}

Test(site, stages_inherit_from_the_top_and_override_it)
{
    scratch_write("s.yaml",
                  HEAD "account: a1\npartition: main\ntime: 4:00\nmemory: 2G\n"
                       "sbatch: ['#SBATCH --constraint=ib']\n"
                       "stages:\n"
                       "  build: {partition: '', cores: 8, memory: all}\n"
                       "  cell: {time: 2-12, memory_per_cpu: 500M, sbatch: --switches=1}\n");
    struct site *site = load("s.yaml");
    const struct site_stage *build = &site->stages[STAGE_BUILD];
    const struct site_stage *cell = &site->stages[STAGE_CELL];
    cr_assert_null(build->partition);
    cr_assert_eq(build->cores, 8);
    cr_assert_eq(build->seconds, 240);
    cr_assert_eq(build->memory_bytes, SITE_ALL_MEMORY);
    cr_assert_eq(build->sbatch.count, 1);
    cr_assert_str_eq(cell->account, "a1");
    cr_assert_str_eq(cell->partition, "main");
    cr_assert_eq(cell->seconds, 216000);
    cr_assert_eq(cell->memory_bytes, 0);
    cr_assert_eq(cell->memory_per_cpu_bytes, 500 << 20);
    cr_assert_eq(cell->sbatch.count, 2);
    cr_assert_str_eq(cell->sbatch.items[0], "--constraint=ib");
    cr_assert_str_eq(cell->sbatch.items[1], "--switches=1");
    cr_assert_str_eq(site->launcher.kind, "srun");
    site_destroy(site);
}

Test(site, raw_options_that_the_release_ran_are_still_accepted)
{
    scratch_write("s.yaml", HEAD "sbatch: [--tasks-per-node=128, --part=gpu, --out=job.log]\n");
    struct site *site = load("s.yaml");
    cr_assert_eq(site->stages[STAGE_CELL].sbatch.count, 3);
    site_destroy(site);
}

Test(site, words_are_a_list_or_one_line)
{
    scratch_write("s.yaml",
                  HEAD "modules: intel/compilers  intel/mpi\n"
                       "launcher: {kind: intelmpi, outside: [nanny, a b], inside: nice -n 5}\n");
    struct site *site = load("s.yaml");
    cr_assert_eq(site->modules.count, 2);
    cr_assert_str_eq(site->modules.items[1], "intel/mpi");
    cr_assert_str_eq(site->launcher.kind, "intelmpi");
    cr_assert_str_eq(site->launcher.outside.items[1], "a b");
    cr_assert_eq(site->launcher.inside.count, 3);
    site_destroy(site);
}

Test(site, mistakes_are_named_with_their_place)
{
    static const char *const cases[][2] = {
        {"partiton: x", "s.yaml:3:1: unknown key \"partiton\" in the site; did you mean"},
        {"stages: {cell: {cores: 4}}", "unknown key \"cores\" in stage \"cell\""},
        {"stages: {cells: {}}", "did you mean \"cell\""},
        {"node: {cores: 0}", "s.yaml:3:15"},
        {"launcher: mpirun", "say whose mpirun it is"},
        {"launcher: {inside: sh -c 'x y'}", "write its words as a list"},
        {"account: \"a\\n#SBATCH --nodes=9\"", "must be one line"},
        {"sbatch: [\"--x\\nrm -r .\"]", "must be one line"},
        {"sbatch: [constraint=ib]", "expected an option of sbatch"},
        {"sbatch: [--constraint=ib -N4]", "--nodes cannot be a raw option"},
        {"sbatch: [--cluster=other]", "set SLURM_CLUSTERS"},
        {"sbatch: [--job-name x]", "finds its jobs by their names"},
        {"sbatch:\n  - #SBATCH --qos=x", "leave #SBATCH out"},
        {"memory: 1G\nmemory_per_cpu: 1G", "s.yaml:4:17: Slurm takes either"},
        {"env: {'A;B': x}", "s.yaml:3:"},
        {"time: 30", "give \"time\" a unit, as in 30m"},
        {"time: 99999d", "s.yaml:3:7"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct error error;
        scratch_write("s.yaml", test_format(HEAD "%s\n", cases[i][0]));
        cr_assert_null(site_load("s.yaml", &error), "%s", cases[i][0]);
        cr_assert_eq(error.status, STATUS_BAD_INPUT);
        expect_contains(error.message, cases[i][1]);
    }
}

Test(site, a_name_is_looked_up_among_the_users_sites_and_then_the_shipped)
{
    setenv("XDG_CONFIG_HOME", "config", 1);
    scratch_write("config/evenarm/sites/generic.yaml", HEAD);
    scratch_write("gridunesp/run.json", "{}");
    struct site *own = load("generic");
    struct site *shipped = load("gridunesp");
    cr_assert_str_eq(own->name, "here");
    cr_assert_eq(shipped->node_cores, 28);
    cr_assert_str_eq(shipped->launcher.outside.items[0], "job-nanny");
    site_destroy(own);
    site_destroy(shipped);

    struct error error;
    cr_assert_null(site_load("deucalon", &error));
    expect_contains(error.message, "deucalion");
}
