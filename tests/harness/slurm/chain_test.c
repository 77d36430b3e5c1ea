#include "harness/slurm/slurm.h"
#include "tests/harness/slurm/fixture.h"

static struct job_table table;
static struct chain chain;
static struct cell_progress cells[2];

static void open_job_table(void)
{
    scratch_enter();
    struct error error;
    table = (struct job_table){0};
    cr_assert(job_table_open(
        &table, ".", cluster_fixture("", "cells: [{name: x}, {name: y}]").campaign, &error));
}

static void close_job_table(void)
{
    job_table_release(&table);
    scratch_leave();
}

TestSuite(slurm_chain, .init = open_job_table, .fini = close_job_table);

/* Plans a submission and numbers its jobs as Slurm would. Gives each with its dependency. */
static const char *submit(bool build, bool gates)
{
    struct chain_needs needs = {.build = build, .gates = gates, .cells = cells};
    chain_plan(&table, needs, 1, &chain);
    const char *text = "";
    for (size_t i = chain.first; i < table.count; i++) {
        struct buffer dependency = {0};
        cr_assert_null(chain_dependency(&table, &chain, i, &dependency));
        text = test_format("%s%s(%s) ", text, job_stem(table.campaign, &table.jobs[i]).text,
                           buffer_text(&dependency));
        buffer_release(&dependency);
        table.jobs[i].id = (int64_t)i + 1;
        table.jobs[i].state = job_state_parse("PENDING");
    }
    return text;
}

static void end_jobs(int first, int last, const char *state)
{
    for (int id = first; id <= last; id++)
        table.jobs[id - 1].state = job_state_parse(state);
}

Test(slurm_chain, cells_wait_for_success_and_the_report_for_any_end)
{
    const char *jobs = submit(true, true);
    cr_assert_str_eq(jobs, "build() gates(afterok:1) cell1-x(afterok:1:2) cell2-y(afterok:1:2) "
                           "report(afterany:1:2:3:4) ");
    cr_assert_str_empty(submit(true, true));
}

Test(slurm_chain, only_what_is_neither_done_nor_queued_is_added)
{
    submit(false, false);
    end_jobs(1, 1, "NODE_FAIL");
    const char *jobs = submit(false, false);
    cr_assert_str_eq(jobs, "cell1-x() report(afterany:2:3:4) ");

    end_jobs(2, 5, "CANCELLED");
    cells[0].complete = cells[1].complete = true;
    jobs = submit(true, true);
    cr_assert_str_eq(jobs, "report() ");

    end_jobs(6, 6, "COMPLETED");
    table.jobs[5].end.outcome = ENDED_COMPLETED;
    cr_assert_str_empty(submit(false, false));
}

Test(slurm_chain, a_red_gate_is_tried_again_without_building_again)
{
    submit(true, true);
    end_jobs(1, 1, "COMPLETED");
    end_jobs(2, 5, "FAILED");
    const char *jobs = submit(true, true);
    cr_assert_str_eq(jobs, "gates() cell1-x(afterok:6) cell2-y(afterok:6) report(afterany:6:7:8) ");
}

Test(slurm_chain, a_gate_that_slurm_has_forgotten_still_blocks_the_cells)
{
    submit(false, true);
    end_jobs(1, 1, "");
    struct buffer dependency = {0};
    cr_assert_eq(chain_dependency(&table, &chain, 1, &dependency), &table.jobs[0]);
    end_jobs(1, 1, "COMPLETED");
    cr_assert_null(chain_dependency(&table, &chain, 1, &dependency));
    cr_assert_eq(dependency.length, 0);
}

Test(slurm_chain, the_job_table_reads_back_and_refuses_jobs_that_are_not_ours)
{
    submit(true, false);
    struct error error;
    cr_assert(job_table_write(&table, &error));
    struct job_table again = {0};
    cr_assert(job_table_open(&again, ".", table.campaign, &error));
    cr_assert_eq(again.count, 4);
    cr_assert_eq(job_table_latest(&again, STAGE_CELL, &table.campaign->cells[1])->id, 3);
    job_table_release(&again);

    shell("sed -i 's/report.evenarm-00000001/my-thesis/' slurm/jobs.json");
    again = (struct job_table){0};
    cr_assert_not(job_table_open(&again, ".", table.campaign, &error));
    job_table_release(&again);
    expect_contains(error.message, "slurm/jobs.json: entry 4");
}
