#include "harness/slurm/script.h"
#include "tests/harness/slurm/fixture.h"

TestSuite(slurm_script, .init = scratch_enter, .fini = scratch_leave);

/* The script of the first cell, in job.sh. `echo` stands where evenarm would. */
static const char *write_script(struct cluster_fixture given, const char *folder,
                                const char *commands)
{
    struct script_context context = {given.site, given.campaign, "echo", folder};
    struct job job = {.submission = 2, .stage = STAGE_CELL, .cell = given.campaign->cells};
    struct job_text name = job_name(given.campaign, &job, 0xabc);
    job.name = name.text;
    cr_assert(job_name_is_ours(job.name));
    struct slurm_request request;
    struct error error;
    cr_assert(slurm_request_for_cell(given.site, given.campaign, job.cell, &request, &error));
    struct buffer script = {0};
    script_put(&script, &context, &job, &request, commands);
    scratch_write("job.sh", buffer_text(&script));
    buffer_release(&script);
    return scratch_read("job.sh");
}

Test(slurm_script, users_text_stays_text)
{
    struct cluster_fixture given =
        cluster_fixture("account: 'a \"b\" #c'\nenv: {INPUT: \"* $(touch made)\\n`touch made`\"}",
                        "cells: [{name: \"a|b,\\\"c\\\"<i> $(touch made); it's\"}]");
    const char *script =
        write_script(given, "/r 100%j/$(touch made)", "one\rtouch made\ntouch made");
    expect_contains(script, "--job-name=cell1-a-b-c-i-touch-made-it-s.evenarm-00000abc\n");
    expect_contains(script, "#SBATCH --account=\"a \\\"b\\\" #c\"\n");
    expect_contains(script, "#SBATCH --output=\"/r 100%%j/$(touch made)/slurm/002/cell1-");

    struct outcome run = shell("bash job.sh; sed 's/^exec .*/echo \"$INPUT\"/' job.sh | bash");
    cr_assert_str_eq(run.out, "job --submission 2 --stage cell --cell "
                              "a|b,\"c\"<i> $(touch made); it's /r 100%j/$(touch made)\n"
                              "* $(touch made)\n`touch made`\n");
    expect_status(shell("test -e made"), 1);
}

Test(slurm_script, modules_load_in_order_after_the_setup_and_nothing_is_purged)
{
    const char *site = "setup: ['module() { echo \"$@\"; [ \"$2\" != missing ]; }']\n"
                       "modules: [intel/compilers, intel/mpi, missing, never]";
    const char *script =
        write_script(cluster_fixture(site, "cells: [{name: h, ranks: 4, threads: 7}]"), "/run", "");
    expect_lacks(script, "purge");
    expect_contains(script, "export OMP_NUM_THREADS=7\n");
    struct outcome run = shell("bash -c 'module() { :; }; . ./job.sh'");
    expect_status(run, 1);
    cr_assert_str_eq(run.out, "load intel/compilers\nload intel/mpi\nload missing\n");
}

Test(slurm_script, a_folder_that_slurm_cannot_name_is_refused)
{
    struct error error;
    cr_assert(script_check_folder("/résultats/a b%", &error));
    cr_assert_not(script_check_folder("/a\\b", &error));
    cr_assert_not(script_check_folder("/a\n#SBATCH -N9", &error));
}
