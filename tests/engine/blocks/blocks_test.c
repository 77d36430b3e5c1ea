/* Propagation in blocks: against the literal rule on small problems, and against propagation gate
 * by gate on those that need several buckets, samples and tables. */
#include "engine/blocks/blocks.h"
#include "engine/blocks/exact_sum.h"
#include "engine/core/core.h"
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/agreement.h"
#include "tests/engine/oracle/random_problem.h"

TestSuite(blocks, .init = engine_scratch_enter, .fini = scratch_leave);

static const char *const kernel_names[] = {"portable", "avx2", "avx512"};

/* The processor runs this many of kernel_names. */
static size_t kernel_count(void)
{
    struct error error;
    return (size_t)kernels_choose(NULL, &error)->instructions + 1;
}

Test(blocks, every_kernel_follows_the_rule)
{
    for (uint64_t seed = 5000; seed < 5240; seed++) {
        struct problem *problem = random_problem_create(seed, random_shape_pick(seed));
        struct core_options options = agreement_options(seed, 1, 1);
        options.method = "blocks";
        options.kernels = kernel_names[seed / 4 % kernel_count()];
        options.track_dropped = seed % 5 == 0;
        options.drop_small = seed % 7 == 0;
        struct error error;
        cr_expect(agreement_with_literal(problem, &options, LITERAL_SOUND, MPI_COMM_NULL, &error),
                  "seed %d, %s: %s", (int)seed, options.kernels, error.message);
        problem_destroy(problem);
    }
}

/* An evolved operator, in a form that does not depend on the order of its terms. */
struct digest {
    double value;
    uint64_t terms;
    uint64_t hashes;
    struct exact_sum weighted;
};

static bool add_to_digest(const uint16_t *bits, uint32_t count, double coeff, void *context,
                          struct error *error)
{
    (void)error;
    struct digest *digest = context;
    uint64_t hash = 1;
    for (uint32_t i = 0; i < count; i++)
        hash = random_mix(hash + bits[i]);
    digest->terms++;
    digest->hashes += hash;
    exact_sum_add(&digest->weighted, coeff * random_unit(&hash));
    return true;
}

/* Goes through the circuit twice, the second time by continuing. */
static struct digest digest_of(const struct problem *problem, struct core_options options)
{
    struct digest digest = {0};
    struct error error;
    struct core *core = core_create(problem, &options, MPI_COMM_NULL, &error);
    cr_assert(core && core_propagate(core, &digest.value, &error) &&
                  core_continue(core, problem, &digest.value, &error) &&
                  core_visit_terms(core, add_to_digest, &digest, &error),
              "%s", error.message);
    core_destroy(core);
    return digest;
}

static struct problem *larger_problem(uint64_t seed)
{
    static const struct random_shape shapes[] = {
        {.sites = 7, .active = 7, .most_factors = 3, .gates = 35},
        {.sites = 65, .active = 12, .most_factors = 3, .gates = 60},
        {.sites = 100, .active = 100, .most_factors = 6, .gates = 120},
        {.sites = 300, .active = 150, .most_factors = 7, .gates = 150},
    };
    struct problem *problem = random_problem_create(seed, shapes[seed % ARRAY_COUNT(shapes)]);
    for (size_t i = 0; i < problem->gate_count; i++)
        problem->gates[i].exact &= i % 64 == 0;
    if (seed % ARRAY_COUNT(shapes) > 0)
        problem->truncation = (struct truncation){seed % 3 ? NO_MAX_WEIGHT : 20, 1e-2};
    return problem;
}

Test(blocks, larger_operators_equal_those_made_gate_by_gate_and_repeat_to_the_bit)
{
    size_t large = 0;
    for (uint64_t seed = 0; seed < 16; seed++) {
        struct problem *problem = larger_problem(seed);
        struct core_options options = {
            .partitions = 1, .threads = 1, .method = "gates", .drop_small = seed % 5 == 4};
        struct digest gates = digest_of(problem, options);
        options.method = "blocks";
        struct digest blocks = digest_of(problem, options);
        cr_expect(blocks.terms == gates.terms && blocks.hashes == gates.hashes, "seed %d",
                  (int)seed);
        cr_expect_float_eq(blocks.value, gates.value, 1e-12);
        cr_expect_float_eq(exact_sum_read(&blocks.weighted), exact_sum_read(&gates.weighted),
                           1e-11);
        options.kernels = kernel_names[seed / 4 % kernel_count()];
        options.threads = seed % 3 ? 1 : 3;
        struct digest again = digest_of(problem, options);
        cr_expect(again.value == blocks.value && again.hashes == blocks.hashes &&
                      exact_sum_read(&again.weighted) == exact_sum_read(&blocks.weighted),
                  "seed %d", (int)seed);
        large += blocks.terms > 5000;
        problem_destroy(problem);
    }
    cr_expect_geq(large, 4);
}

/* Unlike the random problems, these have few distinct angles, so their cosines are grouped. */
Test(blocks, every_kernel_gives_the_same_bits_on_the_models)
{
    static const char *const models[] = {
        "tilted-ising --steps 11",
        "tilted-ising --lattice 12x12 --steps 12",
        "kicked-ising --steps 14 --max-weight 7",
        "kicked-ising --steps 12 --zz-angle 1.2 --max-weight 6",
        "hubbard --lattice 40 --steps 12 --min-coeff 3e-4",
    };
    for (size_t i = 0; i < ARRAY_COUNT(models); i++) {
        expect_status(shell("evenarm-engine generate %s > p.json", models[i]), 0);
        const json_t *first = engine_result("p.json --method blocks --portable");
        cr_expect_gt(metric_of(first, "peak_terms"), 5000, "%s", models[i]);
        for (size_t kernel = 1; kernel < kernel_count(); kernel++) {
            const json_t *other =
                engine_result("p.json --method blocks --kernels %s", kernel_names[kernel]);
            cr_expect_eq(metric_of(other, "terms"), metric_of(first, "terms"), "%s", models[i]);
            cr_expect_eq(metric_of(other, "row_visits"), metric_of(first, "row_visits"), "%s",
                         models[i]);
            cr_expect_eq(metric_of(other, "expectation"), metric_of(first, "expectation"), "%s",
                         models[i]);
        }
    }
}

Test(blocks, ranks_exchange_twice_a_step_and_agree_with_one_process)
{
    static const char *const models[] = {"tilted-ising --steps 12",
                                         "kicked-ising --steps 12 --max-weight 7",
                                         "hubbard --lattice 40 --steps 12 --min-coeff 3e-4"};
    for (size_t i = 0; i < ARRAY_COUNT(models); i++) {
        expect_status(shell("evenarm-engine generate %s > p.json", models[i]), 0);
        expect_status(shell(MPIRUN " -n 3 evenarm-engine run p.json --json ranks.json"), 0);
        const json_t *ranks = scratch_read_json("ranks.json");
        const json_t *gates = engine_result("p.json --method gates");
        cr_expect_gt(metric_of(gates, "terms"), 5000);
        cr_expect_eq(metric_of(ranks, "terms"), metric_of(gates, "terms"));
        cr_expect_float_eq(metric_of(ranks, "expectation"), metric_of(gates, "expectation"), 1e-12);
        cr_expect_eq(metric_of(gates, "exchanges"), 0);
        cr_expect_gt(metric_of(ranks, "exchanges"), 0);
        cr_expect_leq(metric_of(ranks, "exchanges"), (i < 2 ? 2 : 4) * 12, "%s", models[i]);
    }
}

Test(blocks, a_series_reads_hardly_more_rows_and_blocks_need_less_memory)
{
    const char *generate = "evenarm-engine generate tilted-ising --steps";
    expect_status(shell("%s 1 > step.json && %s 14 > all.json", generate, generate), 0);
    const json_t *own = engine_result("all.json");
    cr_expect_leq(metric_of(engine_result("step.json --repeat 14"), "row_visits"),
                  1.1 * metric_of(own, "row_visits"));
    cr_expect_lt(metric_of(own, "propagate_peak_bytes"),
                 0.8 * metric_of(engine_result("all.json --method gates"), "propagate_peak_bytes"));
}

static const char *method_of(const char *arguments)
{
    const json_t *config = json_object_get(engine_result("%s", arguments), "config");
    return json_string_value(json_object_get(config, "method"));
}

Test(blocks, the_engine_chooses_the_method_and_names_it)
{
    scratch_write("layers.qasm", "qreg q[9]; rx(0.1) q; rz(0.2) q;");
    scratch_write("mixed.qasm", "qreg q[9]; rx(0.1) q[0]; rz(0.2) q[0]; ry(0.3) q[0];");
    scratch_write("tiny.qasm", "qreg q[5]; rx(0.1) q; rz(0.2) q;");
    scratch_write("wide.qasm", "qreg q[300]; rx(0.1) q;");
    expect_status(shell("seq -f '1 Z%%g' 0 299 > all.txt"), 0);
    cr_expect_str_eq(method_of("layers.qasm --observable Z0 --min-coeff 1e-3"), "blocks");
    cr_expect_str_eq(method_of("layers.qasm --observable Z0 --max-terms 9"), "gates");
    cr_expect_str_eq(method_of("mixed.qasm --observable Z0"), "blocks");
    cr_expect_str_eq(method_of("mixed.qasm --observable Z0 --min-coeff 1e-3"), "gates");
    cr_expect_str_eq(method_of("tiny.qasm --observable Z0"), "gates");
    cr_expect_str_eq(method_of("wide.qasm --observable Z0"), "blocks");
    cr_expect_str_eq(method_of("wide.qasm --observable-file all.txt"), "gates");
    cr_expect_str_eq(method_of("wide.qasm --observable-file all.txt --method blocks"), "blocks");
    struct outcome outcome = shell("evenarm-engine run wide.qasm --observable Z0 --method rows");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "use auto, blocks or gates");
    outcome = shell("evenarm-engine run wide.qasm --observable Z0 --kernels sse");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "no kernels \"sse\"");
}

Test(blocks, a_routing_that_has_no_effect_gets_a_note)
{
    scratch_write("layer.qasm", "qreg q[9]; rx(0.1) q;");
    const char *run = "evenarm-engine run layer.qasm --observable Z0 --routing";
    expect_contains(shell("%s scatter", run).err, "--routing scatter has no effect");
    cr_expect_str_empty(shell("%s scatter --method gates", run).err);
    cr_expect_str_empty(shell("%s scatter --ops energy", run).err);
    cr_expect_str_empty(shell("%s linear", run).err);
}

Test(blocks, an_exact_sum_loses_no_small_part)
{
    const double parts[] = {1e300, 1, 5e-324, -1e300, 0x1p-60, -1, -0x1p-60, 0.0};
    struct exact_sum sum = {0};
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++)
        exact_sum_add(&sum, parts[i]);
    cr_expect_eq(exact_sum_read(&sum), 5e-324);
    exact_sum_add(&sum, -0.3);
    cr_expect_eq(exact_sum_read(&sum), -0.3);
}
