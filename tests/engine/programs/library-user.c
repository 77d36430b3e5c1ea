/* Uses libevenarm-engine as a caller would, through its header alone. Run it on three ranks: two
 * share one engine while the third has its own. */
#include "engine/api/evenarm-engine.h"
#include "engine/cli/mpi_life.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, &error)

static const char circuit[] = "input float a; input float b; qubit[2] q; rx(a * b) q[0]; "
                              "cx q[0], q[1];";

static void check(bool holds, const char *what, const struct evenarm_error *error)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s (last error: %s)\n", what, error->message);
    exit(1);
}

static bool add_square(const char *term, double coeff, void *sum)
{
    *(double *)sum += strchr(term, '1') ? coeff * coeff : NAN;
    return true;
}

static void count_call(size_t gates_done, size_t gate_count, void *calls)
{
    *(int *)calls += gates_done <= gate_count;
}

static void use_engine(MPI_Comm communicator, bool first, double a)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_parse(circuit, &error);
    CHECK(problem && evenarm_problem_parameter_count(problem) == 2);
    CHECK(strcmp(evenarm_problem_parameter_name(problem, 1), "b") == 0);
    CHECK(!evenarm_engine_create(problem, communicator, NULL, &error));
    CHECK(evenarm_problem_set_observable(problem, "X0", NULL));
    CHECK(evenarm_problem_set_observable(problem, "Z1", NULL));
    CHECK(!evenarm_problem_set_observable(problem, "Z0 + Z2", &error));
    CHECK(error.status == EVENARM_BAD_INPUT && strstr(error.message, "observable:1:6"));
    CHECK(!evenarm_engine_create(problem, communicator, "thread=1", &error));
    struct evenarm_engine *engine =
        evenarm_engine_create(problem, communicator, "threads=1, partitions=3", &error);
    evenarm_problem_destroy(problem);
    CHECK(engine);

    const double at[] = {a, 0.5};
    double value = 0;
    double gradient[2];
    int calls = 0;
    evenarm_engine_set_progress(engine, count_call, &calls);
    CHECK(!evenarm_engine_propagate(engine, NULL, &value, &error) &&
          strstr(error.message, "\"a\""));
    CHECK(!evenarm_engine_energy(engine, at, &value, &error) && strstr(error.message, "graph"));
    CHECK(evenarm_engine_propagate(engine, at, &value, &error) && fabs(value - cos(a / 2)) < 1e-14);
    CHECK(calls > 0);
    double squares = 0;
    CHECK(evenarm_engine_visit_terms(engine, add_square, &squares, &error));
    CHECK(fabs(squares - first) < 1e-14);
    CHECK(evenarm_engine_metric(engine, "terms", &value, &error) && value == 2);
    CHECK(!evenarm_engine_metric(engine, "graph_bytes", &value, &error));
    CHECK(evenarm_engine_build_graph(engine, (const double[]){0, 0}, &error));
    CHECK(evenarm_engine_gradient(engine, at, &value, gradient, &error));
    CHECK(fabs(gradient[0] + sin(a / 2) / 2) < 1e-14 && fabs(gradient[1] + a * sin(a / 2)) < 1e-14);
    evenarm_engine_destroy(engine);
}

static bool near(double value, double expected)
{
    return fabs(value - expected) < 1e-13;
}

static bool go_on(size_t gates_done, size_t gate_count, uint64_t terms, void *context)
{
    (void)gates_done, (void)gate_count, (void)terms;
    return !*(const bool *)context;
}

/* rx(0.3) on site 0, and then damping of site 1, which starts as 1. */
static struct evenarm_problem *noisy_step(void)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_PAULI, 5, &error);
    CHECK(problem && evenarm_problem_set_site(problem, 1, true, &error));
    CHECK(evenarm_problem_add_gate(problem, "X0", EVENARM_NONE, 0.3, &error));
    CHECK(!evenarm_problem_add_channel(problem, "damping", 1, 0.25, &error));
    CHECK(evenarm_problem_add_channel(problem, "amplitude_damping", 1, 0.25, &error));
    CHECK(evenarm_problem_add_observable_term(problem, "Z0", 2, &error));
    CHECK(evenarm_problem_add_observable_term(problem, "Z1", 3, &error));
    CHECK(evenarm_problem_observable_count(problem) == 2 &&
          evenarm_problem_gate_count(problem) == 2);
    return problem;
}

static void stop_a_replay(int rank, const char *settings)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem =
        evenarm_problem_parse("input float t; qubit q; ry(t) q; ry(t) q; ry(t) q;", &error);
    CHECK(problem && evenarm_problem_set_observable(problem, "Z0", &error));
    struct evenarm_engine *engine =
        evenarm_engine_create(problem, MPI_COMM_WORLD, settings, &error);
    const double angles[] = {0.3, 0.4};
    double energy = 0;
    double slope = 0;
    CHECK(engine && evenarm_engine_build_graph(engine, &angles[0], &error));
    bool stop = rank == 1;
    evenarm_engine_set_monitor(engine, rank == 1 ? go_on : NULL, 0, &stop);
    CHECK(!evenarm_engine_gradient(engine, &angles[1], &energy, &slope, &error) &&
          error.status == EVENARM_STOPPED);
    stop = false;
    CHECK(evenarm_engine_gradient(engine, &angles[1], &energy, &slope, &error));
    CHECK(near(energy, cos(1.2)) && near(slope, -3 * sin(1.2)));
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

static void read_series_and_continue(int rank)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = noisy_step();
    MPI_Comm world = MPI_COMM_WORLD;
    struct evenarm_engine *engine =
        evenarm_engine_create_indirect(problem, &world, "threads=2", &error);
    double values[2];
    double each[4];
    uint64_t terms[2];
    CHECK(engine && !evenarm_engine_series(engine, NULL, 0, values, NULL, NULL, &error));
    CHECK(evenarm_engine_series(engine, NULL, 2, values, terms, each, &error));
    CHECK(near(each[0], cos(0.3)) && near(each[1], -0.5) && near(each[3], -0.125) && terms[1] == 4);
    CHECK(near(values[1], 2 * cos(0.6) - 0.375));

    double value = 0;
    bool stop = rank == 1;
    evenarm_engine_set_monitor(engine, rank == 1 ? go_on : NULL, 0, &stop);
    CHECK(!evenarm_engine_propagate(engine, NULL, &value, &error) &&
          error.status == EVENARM_STOPPED);
    CHECK(!evenarm_engine_continue(engine, problem, NULL, &value, &error));
    CHECK(error.status == EVENARM_BAD_INPUT);
    stop = false;
    CHECK(evenarm_engine_propagate(engine, NULL, &value, &error) && near(value, values[0]));
    CHECK(evenarm_engine_continue(engine, problem, NULL, &value, &error) && near(value, values[1]));
    CHECK(!evenarm_engine_warning(engine, 0));

    double coeffs[4];
    unsigned char bits[4][2];
    CHECK(evenarm_engine_term_count(engine, terms, &error) && terms[0] == 4);
    CHECK(!evenarm_engine_copy_terms(engine, 3, coeffs, bits[0], &error));
    CHECK(evenarm_engine_copy_terms(engine, 4, coeffs, bits[0], &error));
    const double by_bits[] = {[0] = 1.3125, [2] = 2 * cos(0.6), [3] = 2 * sin(0.6), [8] = 1.6875};
    for (size_t i = 0; rank == 0 && i < 4; i++)
        CHECK(bits[i][0] <= 8 && bits[i][1] == 0 && near(coeffs[i], by_bits[bits[i][0]]));
    evenarm_engine_destroy(engine);

    engine = evenarm_engine_create(problem, world, "max_terms=1", &error);
    CHECK(engine && evenarm_engine_propagate(engine, NULL, &value, &error));
    CHECK(evenarm_engine_metric(engine, "final_min_coeff", &value, &error) && value == 2);
    evenarm_engine_destroy(engine);
    evenarm_problem_set_limits(problem, EVENARM_NONE, 5);
    engine = evenarm_engine_create(problem, world, "drop_small=1", &error);
    CHECK(engine && evenarm_engine_propagate(engine, NULL, &value, &error));
    CHECK(strstr(evenarm_engine_warning(engine, 0), "no term") &&
          !evenarm_engine_warning(engine, 1));
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

/* One round of ADAPT: the gradient by a new gate at angle 0, under min_coeff. */
static void append_a_gate(void)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *ansatz = evenarm_problem_parse(circuit, &error);
    struct evenarm_problem *gate = evenarm_problem_create(EVENARM_PAULI, 2, &error);
    CHECK(ansatz && gate && evenarm_problem_add_parameter(gate, 0, &error));
    CHECK(evenarm_problem_add_gate(gate, "Y0", 0, 1, &error));
    CHECK(evenarm_problem_set_observable(ansatz, "X0", &error));
    evenarm_problem_set_limits(ansatz, EVENARM_NONE, 1e-6);
    struct evenarm_problem *problem = evenarm_problem_copy(ansatz, &error);
    CHECK(problem && evenarm_problem_append(problem, gate, &error));
    CHECK(strcmp(evenarm_problem_parameter_name(problem, 2), "p2") == 0);
    CHECK(evenarm_problem_parameter_count(ansatz) == 2);
    struct evenarm_engine *engine = evenarm_engine_create(problem, MPI_COMM_WORLD, NULL, &error);
    double gradient[3];
    double value = 1;
    CHECK(engine && evenarm_engine_build_graph(engine, (const double[]){0.5, 0.4, 0}, &error));
    CHECK(evenarm_engine_gradient(engine, NULL, &value, gradient, &error));
    CHECK(near(value, 0) && near(gradient[2], cos(0.2)));

    /* The operator is that of the graph's own angles, whatever was replayed since. */
    CHECK(evenarm_engine_energy(engine, (const double[]){0.5, 0.4, 1}, &value, &error));
    uint64_t count = 0;
    CHECK(evenarm_engine_term_count(engine, &count, &error) && count == 1);
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
    evenarm_problem_destroy(gate);
    evenarm_problem_destroy(ansatz);
}

static void follow_the_advice_on_memory(void)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_parse(
        "qubit[6] a; qubit[6] b; rx(0.3) a; ry(0.2) b; rzz(0.4) a, b; rzz(0.4) a[1:5], b[0:4];",
        &error);
    CHECK(problem && evenarm_problem_repeat(problem, 12, &error));
    CHECK(evenarm_problem_set_observable(problem, "Z3", &error));
    const char *settings = "threads=1,partitions=2,memory_limit=1MiB";
    struct evenarm_engine *engine =
        evenarm_engine_create(problem, MPI_COMM_WORLD, settings, &error);
    double value = 0;
    CHECK(engine && !evenarm_engine_propagate(engine, NULL, &value, &error));
    evenarm_engine_destroy(engine);
    static const char advice[] = "A min_coeff of ";
    CHECK(strstr(error.message, advice));
    evenarm_problem_set_limits(problem, EVENARM_NONE,
                               strtod(strstr(error.message, advice) + strlen(advice), NULL));
    engine = evenarm_engine_create(problem, MPI_COMM_WORLD, settings, &error);
    CHECK(engine && evenarm_engine_propagate(engine, NULL, &value, &error));
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

/* A Majorana hop, whose angle differs between the ranks. */
static void refuse_faults(int rank)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_MAJORANA, 2, &error);
    CHECK(problem && evenarm_problem_set_site(problem, 0, true, &error));
    CHECK(!evenarm_problem_set_site(problem, 2, true, &error));
    CHECK(!evenarm_problem_set_state(problem, "1,2", &error));
    CHECK(evenarm_problem_site(problem, 0) && !evenarm_problem_site(problem, 1));
    CHECK(evenarm_problem_max_weight(problem) == EVENARM_NONE);
    CHECK(!evenarm_problem_add_gate(problem, "m0 m3", 0, 1, &error));
    CHECK(evenarm_problem_add_gate(problem, "m0 m3", EVENARM_NONE, rank, &error));
    CHECK(evenarm_problem_set_observable(problem, "m0 m1", &error));
    CHECK(!evenarm_engine_create(problem, MPI_COMM_WORLD, NULL, &error));
    CHECK(strstr(error.message, "differ"));
    CHECK(!evenarm_engine_create(rank == 1 ? NULL : problem, MPI_COMM_WORLD, NULL, &error));

    double value = 0;
    struct evenarm_engine *engine = evenarm_engine_create(problem, MPI_COMM_SELF, NULL, &error);
    CHECK(engine && evenarm_engine_propagate(engine, NULL, &value, &error));
    CHECK(fabs(value - cos(rank)) < 1e-14);
    evenarm_engine_destroy(engine);
    engine = evenarm_engine_create(problem, MPI_COMM_SELF, "memory_limit=64", &error);
    CHECK(engine && !evenarm_engine_propagate(engine, NULL, &value, &error));
    CHECK(error.status == EVENARM_INCOMPLETE);
    CHECK(!evenarm_engine_build_graph(engine, NULL, &error) && strstr(error.message, "earlier"));
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

/* An excitation and a hop, each by 0.3, between two pairs of sites. */
static void move_fermions(void)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_MAJORANA, 4, &error);
    CHECK(problem && evenarm_problem_add_parameter(problem, 0.3, &error));
    CHECK(evenarm_problem_set_site(problem, 0, true, &error));
    CHECK(evenarm_problem_set_site(problem, 1, true, &error));
    CHECK(!evenarm_problem_add_excitation(problem, "2^ 0", 1, 1, &error));
    CHECK(!evenarm_problem_add_fermion_gate(problem, "3^ 1", 0, 2, &error));
    CHECK(evenarm_problem_gate_count(problem) == 0);
    CHECK(evenarm_problem_add_excitation(problem, "2^ 0", 0, 1, &error));
    CHECK(evenarm_problem_add_fermion_gate(problem, "[3^ 1] + [1^ 3]", 0, 2, &error));
    CHECK(evenarm_problem_set_observable(problem, "[2^ 2] + [3^ 3]", &error));
    double energy = 0;
    double slope = 0;
    struct evenarm_engine *engine = evenarm_engine_create(problem, MPI_COMM_WORLD, NULL, &error);
    CHECK(engine && evenarm_engine_build_graph(engine, NULL, &error));
    CHECK(evenarm_engine_gradient(engine, NULL, &energy, &slope, &error));
    CHECK(fabs(energy - (1 - cos(0.6))) < 1e-14 && fabs(slope - 2 * sin(0.6)) < 1e-14);
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

int main(void)
{
    struct evenarm_error error = {0};
    use_engine(MPI_COMM_NULL, true, 0.3);
    CHECK(!evenarm_engine_create(NULL, MPI_COMM_WORLD, NULL, &error));
    CHECK(strstr(error.message, "MPI_Init_thread"));

    int rank = 0;
    MPI_Comm group;
    mpi_start();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &group);
    use_engine(group, rank < 2, rank == 0 ? 1.1 : 2.2);
    MPI_Comm_free(&group);
    refuse_faults(rank);
    read_series_and_continue(rank);
    stop_a_replay(rank, NULL);
    stop_a_replay(rank, "checkpoints=1");
    append_a_gate();
    move_fermions();
    follow_the_advice_on_memory();
    mpi_stop();
    puts("done");
    return 0;
}
