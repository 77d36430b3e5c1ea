/* The corners of the fast path that small random problems do not reach. */
#include "engine/core/state.h"
#include "schemas/util/buffer.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/agreement.h"

TestSuite(fast_path, .init = engine_scratch_enter, .fini = scratch_leave);

static struct problem *problem_with_gates(const char *head, struct buffer *gates)
{
    struct problem *problem =
        problem_of(test_format("{\"schema\": \"evenarm.problem/1\", %s, \"gates\": [%s]}", head,
                               gates->data + 1),
                   NULL);
    buffer_release(gates);
    return problem;
}

static void expect_literal(struct problem *problem)
{
    for (uint32_t variant = 0; variant < 4; variant++) {
        struct core_options options = agreement_options(3 * variant + 2, 1 + variant, 1);
        options.portable = variant % 2;
        struct error error;
        cr_expect(agreement_with_literal(problem, &options, LITERAL_SOUND, MPI_COMM_NULL, &error),
                  "variant %u: %s", variant, error.message);
    }
    problem_destroy(problem);
}

/* The operator starts in the middle of a chain and is carried to both ends, so its rows widen past
 * 64 and 128 sites, and those get their places out of order. */
Test(fast_path, rows_widen_as_the_operator_spreads)
{
    for (int majorana = 0; majorana < 2; majorana++) {
        struct buffer gates = {0};
        for (int step = 0; step < 139; step++) {
            int site = step % 2 ? 138 - step / 2 : step / 2;
            const char *angle = step % 3 ? "\"parameter\": 0" : "\"angle\": 1.5707963267948966";
            for (int half = 0; half < 2; half++) {
                if (majorana)
                    buffer_printf(&gates, ",{\"term\": \"m%d m%d\", %s}", 2 * site + half,
                                  2 * site + 3 - half, angle);
                else
                    buffer_printf(&gates, ",{\"term\": \"%c%d %c%d\", %s}", "XY"[half], site,
                                  "XY"[half], site + 1, angle);
            }
        }
        struct problem *problem = problem_with_gates(
            test_format("\"basis\": \"%s\", \"sites\": 140, \"state\": [1, 70, 138, 139],"
                        "\"parameters\": [1.55], \"truncation\": {\"min_coeff\": 0.01},"
                        "\"observable\": [{\"term\": \"%s\", \"coeff\": 1}, {\"term\": \"%s\", "
                        "\"coeff\": 2}]",
                        majorana ? "majorana" : "pauli", majorana ? "m138 m139" : "Z69",
                        majorana ? "m140 m141" : "Z70"),
            &gates);
        struct error error;
        double value = 0;
        struct core *core =
            core_create(problem, &(struct core_options){.threads = 1}, MPI_COMM_NULL, &error);
        cr_assert(core && core_propagate(core, &value, &error));
        cr_expect_eq(core->share.format.words, 6);
        cr_expect_gt(fabs(value), 0.5);
        core_destroy(core);
        expect_literal(problem);
    }
}

/* The weight limit keeps Z0 from rotating at X0 X1, so it is scaled 600 times between rotations. */
Test(fast_path, pending_scales_outlast_a_byte)
{
    struct buffer gates = {0};
    for (int i = 0; i < 1300; i++)
        buffer_printf(&gates, ",{\"term\": \"%s\", \"parameter\": 0, \"scale\": %d}",
                      i % 601 == 7 ? "Y0" : "X0 X1", i % 2 ? 1 : -1);
    expect_literal(problem_with_gates("\"basis\": \"pauli\", \"sites\": 2, \"parameters\": [0.03],"
                                      "\"truncation\": {\"max_weight\": 1},"
                                      "\"observable\": [{\"term\": \"Z0\", \"coeff\": 1}]",
                                      &gates));
}

Test(fast_path, threads_and_kernels_change_no_bit)
{
    const char *settings[] = {"--threads 2", "--threads 1 --portable", "--threads 5"};
    for (int scatter = 0; scatter < 2; scatter++) {
        json_t *results[3];
        for (size_t i = 0; i < 3; i++)
            results[i] = engine_result(
                "'%s' --min-coeff 2e-4 --ops propagate,gradient --partitions 8 --routing %s %s",
                test_source("campaigns/problems/kicked-ising.json"), scatter ? "scatter" : "linear",
                settings[i]);
        for (size_t i = 1; i < 3; i++) {
            cr_expect_eq(metric_of(results[i], "expectation"),
                         metric_of(results[0], "expectation"));
            cr_expect_eq(metric_of(results[i], "graph_bytes"),
                         metric_of(results[0], "graph_bytes"));
            cr_expect(json_equal(json_object_get(results[i], "gradient"),
                                 json_object_get(results[0], "gradient")));
        }
    }
}

static bool count_and_stop(void *calls)
{
    ++*(int *)calls;
    return false;
}

/* The graph has thousands of nodes, so the threads share it, and too few layers for a second
 * question. */
Test(fast_path, a_short_replay_on_two_threads_can_be_stopped)
{
    struct problem *problem =
        problem_of("qreg q[12]; rx(0.3) q;", "Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7 Z8 Z9 Z10 Z11");
    int calls = 0;
    const struct core_options options = {
        .threads = 2, .no_prune = true, .keep_replaying = count_and_stop, .context = &calls};
    struct error error;
    struct core *core = core_create(problem, &options, MPI_COMM_NULL, &error);
    cr_assert(core && core_build_graph(core, &error), "%s", error.message);
    for (int i = 1; i <= 20; i++) {
        cr_expect_not(core_energy(core, problem->parameters, NULL, &error));
        cr_expect_eq(calls, i);
    }
    core_destroy(core);
    problem_destroy(problem);
}

Test(fast_path, linear_routing_gives_a_layer_few_partners)
{
    const char *path = test_source("campaigns/problems/kicked-ising.json");
    const char *options = "--min-coeff 5e-4 --ops build_graph --no-prune";
    json_t *even = engine_result("'%s' %s --partitions 64", path, options);
    json_t *uneven = engine_result("'%s' %s --partitions 112", path, options);
    json_t *scatter = engine_result("'%s' %s --partitions 112 --routing scatter", path, options);
    cr_expect_leq(metric_of(even, "occupied_slots"), metric_of(even, "layer_cores"));
    cr_expect_leq(metric_of(uneven, "occupied_slots"), 4 * metric_of(uneven, "layer_cores"));
    cr_expect_lt(metric_of(uneven, "occupied_slots"), metric_of(scatter, "occupied_slots") / 2);
    cr_expect_eq(metric_of(uneven, "endpoints"), metric_of(scatter, "endpoints"));
}

Test(fast_path, the_parts_sum_to_the_allocators_count)
{
    const char *layouts[] = {"retained", "dense", "sparse"};
    for (size_t i = 0; i < 3; i++) {
        json_t *result =
            engine_result("'%s' --ops build_graph --partitions 5 --layout %s",
                          test_source("tests/engine/data/small-pauli.json"), layouts[i]);
        cr_expect_gt(metric_of(result, "payload_bytes"), 0);
        cr_expect_eq(metric_of(result, "graph_bytes"),
                     metric_of(result, "payload_bytes") + metric_of(result, "slot_record_bytes") +
                         metric_of(result, "layer_core_bytes") +
                         metric_of(result, "exchange_layout_bytes"));
    }
}

Test(fast_path, a_missing_counter_is_left_out_and_never_zero)
{
    json_t *result = engine_result("'%s' --counters --threads 2",
                                   test_source("tests/engine/data/small-pauli.json"));
    const char *names[] = {"propagate_cycles", "propagate_instructions",
                           "propagate_task_clock_seconds"};
    size_t present = 0;
    for (size_t i = 0; i < 3; i++) {
        const json_t *value = json_object_get(json_object_get(result, "metrics"), names[i]);
        cr_expect(!value || json_number_value(value) > 0, "%s", names[i]);
        present += value != NULL;
    }
    if (present == 0)
        cr_skip_test("this build or this user can count nothing");
}

static bool stop_at_second_gate(const struct core_progress *progress, void *gates_done)
{
    *(size_t *)gates_done = progress->gates_done;
    return progress->gates_done < 2;
}

Test(fast_path, the_progress_callback_can_stop_a_propagation)
{
    struct problem *problem = problem_of("qreg q[1]; rx(1) q[0]; ry(1) q[0]; rx(1) q[0];", "Z0");
    size_t gates_done = 0;
    const struct core_options options = {
        .threads = 1, .progress = stop_at_second_gate, .context = &gates_done};
    struct error error;
    struct core *core = core_create(problem, &options, MPI_COMM_NULL, &error);
    cr_assert(core, "%s", error.message);
    cr_expect_not(core_build_graph(core, &error));
    cr_expect_eq(error.status, STATUS_INCOMPLETE);
    cr_expect_str_eq(error.message, "the propagation was stopped at gate 2 of 3");
    cr_expect_eq(gates_done, 2);
    core_destroy(core);
    problem_destroy(problem);
}
