#include "harness/slurm/client.h"
#include "schemas/util/array.h"
#include "schemas/util/slurm_time.h"
#include "tests/support/support.h"

Test(slurm_state, times_mean_what_slurm_means)
{
    static const struct {
        const char *text;
        int64_t seconds;
    } cases[] = {
        {"4:00", 240},
        {"2-12", 216000},
        {"90", 5400},
        {"1:02:03", 3723},
        {"1-00:30", 88200},
        {"1-0:0:7", 86407},
        {"infinite", SLURM_UNLIMITED},
        {"UNLIMITED", SLURM_UNLIMITED},
    };
    int64_t seconds = 0;
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_assert(slurm_time_parse(cases[i].text, &seconds) && seconds == cases[i].seconds, "%s",
                  cases[i].text);
    static const char *const bad[] = {"", "NOT_SET", "1:", "-1", "1-", "1:2:3:4", "99999999999999"};
    for (size_t i = 0; i < ARRAY_COUNT(bad); i++)
        cr_assert_not(slurm_time_parse(bad[i], &seconds), "%s", bad[i]);
    cr_assert_eq(strcmp(slurm_time_format(240).text, "00:04:00"), 0);
    cr_assert_eq(strcmp(slurm_time_format(216000).text, "2-12:00:00"), 0);
}

Test(slurm_state, only_completed_is_a_success)
{
    static const char *const failures[] = {"OUT_OF_MEMORY", "CANCELLED by 123", "CANCELLED+",
                                           "TIMEOUT",       "NODE_FAIL",        "PREEMPTED",
                                           "FAILED"};
    for (size_t i = 0; i < ARRAY_COUNT(failures); i++)
        cr_assert_eq(job_state_parse(failures[i]).phase, JOB_FAILED, "%s", failures[i]);
    cr_assert_eq(job_state_parse("COMPLETED").phase, JOB_SUCCEEDED);
    cr_assert(job_state_active(job_state_parse("COMPLETING")));
    cr_assert(job_state_active(job_state_parse("EXPEDITING")));
    cr_assert_eq(job_state_parse("").phase, JOB_UNKNOWN);
}

Test(slurm_state, a_listing_is_searched_by_name_and_survives_odd_lines)
{
    struct arena arena = {0};
    struct job_listing listing;
    job_listing_parse("7|CANCELLED by 123|0:0|gates.evenarm-0000000a\n"
                      "9_2|PENDING|Priority|a name|with bars\nand a second line\n"
                      "12|RUNNING|None|gates.evenarm-0000000a\n"
                      "13|NEW_IN_SLURM_30|None|later\n",
                      &arena, &listing);
    cr_assert_eq(listing.count, 4);
    cr_assert_eq(listing.active_count, 3);
    cr_assert_eq(job_listing_find(&listing, "gates.evenarm-0000000a")->id, 12);
    cr_assert_str_eq(job_listing_find(&listing, "a name|with bars")->reason, "Priority");
    cr_assert_null(job_listing_find(&listing, "gates"));
    arena_release(&arena);
}

Test(slurm_state, slurm_and_the_jobs_own_word_are_weighed)
{
    static const struct {
        const char *slurm; /* NULL if squeue gave no answer */
        enum job_outcome outcome;
        enum job_phase phase;
        const char *label;
    } cases[] = {
        {NULL, ENDED_UNKNOWN, JOB_UNKNOWN, "unknown"},
        {"", ENDED_UNKNOWN, JOB_UNKNOWN, "gone"}, /* nor does sacct answer: not "finished" */
        {"", ENDED_COMPLETED, JOB_SUCCEEDED, "completed"},
        {NULL, ENDED_FAILED, JOB_FAILED, "failed"},
        {"", ENDED_INTERRUPTED, JOB_FAILED, "interrupted"},
        {"CANCELLED by 123", ENDED_INTERRUPTED, JOB_FAILED, "cancelled"},
        {"OUT_OF_MEMORY", ENDED_FAILED, JOB_FAILED, "out of memory"},
        {"OUT_OF_MEMORY", ENDED_UNKNOWN, JOB_FAILED, "out of memory"},
        {"FAILED", ENDED_OUT_OF_TIME, JOB_FAILED, "out of time"},
        {"PENDING", ENDED_INTERRUPTED, JOB_WAITING, "pending"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct job job = {.id = 5, .end.outcome = cases[i].outcome};
        struct job_evidence evidence = {
            .answered = cases[i].slurm != NULL,
            .slurm = job_state_parse(cases[i].slurm ? cases[i].slurm : ""),
        };
        struct job_state state = job_state_judge(&job, evidence);
        cr_assert_str_eq(state.label, cases[i].label);
        cr_assert_eq(state.phase, cases[i].phase, "%s", cases[i].label);
    }
}
