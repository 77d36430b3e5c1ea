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

/* A Majorana hop, whose angle differs between the ranks. */
static void refuse_faults(int rank)
{
    struct evenarm_error error = {0};
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_MAJORANA, 2, &error);
    CHECK(problem && evenarm_problem_set_site(problem, 0, true, &error));
    CHECK(!evenarm_problem_set_site(problem, 2, true, &error));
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
    mpi_stop();
    puts("done");
    return 0;
}
