/* The refit, on real counts. Measured times are replaced or not judged. */
#include "engine/perfmodel/block_model.h"
#include "engine/perfmodel/refit.h"
#include "schemas/util/file.h"
#include "tests/engine/helpers.h"

#include <math.h>
#include <stdlib.h>

TestSuite(plan_refit, .init = engine_scratch_enter, .fini = scratch_leave);

enum {
    TRIES = 16
};

static size_t measure(struct refit_sample *samples)
{
    size_t count = 0;
    struct error error;
    for (size_t i = 0; i < TRIES; i++)
        count += refit_sample_measure(&samples[count], i, 0.05, 1, &error);
    cr_assert_geq(count, TRIES / 2);
    return count;
}

/* Gives the last pilot and the run the times that they would take if `truth` were right. */
static void plant_times(struct refit_sample *sample, const struct coefficients *truth)
{
    struct pilot_series *series = sample->series;
    struct pilot *last = &series->pilots[series->pilot_count - 1];
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        struct work_units units = work_of_operation(truth, &last->work, &last->spec.geometry, i);
        last->seconds[i] = (units.shared + units.serial) / truth->work_per_second;
    }
    last->seconds[CORE_PROPAGATE] /= truth->untaped_share;
    series->coef = truth;
    sample->speeds.write_seconds = 3e-10;
    speeds_calibrate(&sample->speeds);
    struct time_parts time =
        time_model_predict(&sample->speeds, &sample->run.work, &sample->run.spec.geometry);
    memcpy(sample->run.seconds, time.operations, sizeof time.operations);
    last->blocks.seconds = work_in_blocks(truth, &last->work) / truth->work_per_second;
    sample->run.blocks.seconds =
        block_model_seconds(series, &sample->run.work, &sample->run.spec.geometry);
}

static void plant_counts(struct refit_sample *sample, const struct coefficients *truth)
{
    struct workload workloads[BOUND_COUNT];
    sample->series->coef = truth;
    pilot_series_extrapolate(sample->series, sample->run.spec.limits, workloads);
    sample->run.work = workloads[BOUND_LIKELY];
}

#define expect_recovered(name)                                                                 \
    cr_expect_float_eq(fitted.name / truth.name, 1, 0.15, #name " is %g, not %g", fitted.name, \
                       truth.name)

Test(plan_refit, planted_coefficients_are_recovered_and_the_others_stay)
{
    struct refit_sample *samples = calloc(TRIES, sizeof *samples);
    size_t count = measure(samples);
    struct coefficients truth = coefficients_shipped;
    truth.work_per_second *= 3;
    truth.record_factor *= 2;
    truth.scanned_slot /= 2;
    truth.gradient_endpoint *= 2;
    truth.untaped_share = 0.4;
    truth.block_offer *= 2;
    for (size_t i = 0; i < count; i++)
        plant_times(&samples[i], &truth);
    struct coefficients fitted = refit_solve(samples, count, REFIT_TIME);
    cr_expect_gt(refit_error_of(samples, count, REFIT_TIME, &coefficients_shipped).typical, 1.25);
    cr_expect_lt(refit_error_of(samples, count, REFIT_TIME, &fitted).typical, 1.03);
    expect_recovered(work_per_second);
    expect_recovered(record_factor);
    expect_recovered(scanned_slot);
    expect_recovered(gradient_endpoint);
    expect_recovered(untaped_share);
    expect_recovered(block_offer);
    cr_expect(fitted.thread_loss == coefficients_shipped.thread_loss, "no run had two threads");
    cr_expect(fitted.core_loss == coefficients_shipped.core_loss);
    cr_expect(fitted.fade_last == coefficients_shipped.fade_last);

    truth = coefficients_shipped;
    truth.fade_last *= 2;
    truth.fade_last_two *= 2;
    for (size_t i = 0; i < count; i++)
        plant_counts(&samples[i], &truth);
    fitted = refit_solve(samples, count, REFIT_GROWTH);
    expect_recovered(fade_last);
    expect_recovered(fade_last_two);
    cr_expect(fitted.batch == coefficients_shipped.batch);
    for (size_t i = 0; i < count; i++)
        refit_sample_release(&samples[i]);
    free(samples);
}

Test(plan_refit, the_shipped_values_print_as_the_source_file)
{
    struct error error;
    struct buffer text = {0};
    refit_put_table(&text, &coefficients_shipped);
    char *source =
        file_read(test_source("engine/perfmodel/coefficients.def"), MEBIBYTE, NULL, &error);
    cr_assert(source, "%s", error.message);
    cr_assert_str_eq(buffer_text(&text), source);
    free(source);
    buffer_release(&text);
}

Test(plan_refit, the_command_prints_a_table_that_differs_only_in_its_values)
{
    struct outcome outcome = shell("evenarm-engine refit --runs 12 --longest 50ms >new.def");
    expect_status(outcome, 0);
    expect_contains(outcome.err, "held-out runs: typically");
    const char *old = test_source("engine/perfmodel/coefficients.def");
    expect_status(shell("cmp -s new.def '%s'", old), 1);
    expect_status(shell("strip() { sed -E 's/, [0-9][0-9.e+-]*, TIME/, TIME/' \"$1\"; }; "
                        "strip new.def >a && strip '%s' >b && cmp a b",
                        old),
                  0);
    expect_status(shell("evenarm-engine refit --runs 2"), 2);
    expect_status(shell("evenarm-engine refit --longest 0"), 2);
}
