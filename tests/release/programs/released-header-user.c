/* Calls every function of the released header on today's library. The circuit turns one qubit about
 * X by twice its parameter t, from the state 1, so that <Z> = -cos(2t). */
#include "tests/release/1462f9e/evenarm-engine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `after` shows whether the library writes past the released size of an error. */
static struct {
    struct evenarm_error error;
    char after[4096];
} guarded;

static void check(bool holds, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d does not hold; last error: %s\n", line, guarded.error.message);
    exit(1);
}
#define CHECK(condition) check(condition, __LINE__)

static bool is_near(double value, double expected)
{
    return fabs(value - expected) < 1e-12;
}

static bool keep_z(const char *term, double coeff, void *context)
{
    if (strcmp(term, "Z0") == 0)
        *(double *)context = coeff;
    return true;
}

static void keep_progress(size_t gates_done, size_t gate_count, void *context)
{
    *(bool *)context = gates_done == 1 && gate_count == 1;
}

static void count_progress(size_t gates_done, size_t gate_count, void *context)
{
    size_t *calls = context;
    CHECK(gates_done == (*calls)++ % gate_count + 1);
}

static void check_readers(struct evenarm_error *error)
{
    CHECK(!evenarm_problem_load("missing.json", error));
    CHECK(error->status == EVENARM_BAD_INPUT);
    CHECK(strstr(error->message, "missing.json") != NULL);
    struct evenarm_problem *problem =
        evenarm_problem_parse("OPENQASM 3; input float t; qubit q; rx(t) q;", error);
    CHECK(problem != NULL);
    CHECK(strcmp(evenarm_problem_parameter_name(problem, 0), "t") == 0);
    evenarm_problem_destroy(problem);

    problem = evenarm_problem_create(EVENARM_MAJORANA, 1, error);
    CHECK(problem != NULL);
    CHECK(evenarm_problem_add_gate(problem, "m0 m1", EVENARM_NONE, 1, error));
    evenarm_problem_destroy(problem);
}

static struct evenarm_problem *create_problem(struct evenarm_error *error)
{
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_PAULI, 1, error);
    CHECK(problem != NULL);
    CHECK(evenarm_problem_add_parameter(problem, 0.25, error));
    CHECK(evenarm_problem_add_gate(problem, "X0", 0, 2, error));
    CHECK(evenarm_problem_set_site(problem, 0, true, error));
    CHECK(evenarm_problem_set_observable(problem, "Z0", error));
    evenarm_problem_set_limits(problem, EVENARM_NONE, 1e-9);
    CHECK(evenarm_problem_parameter_count(problem) == 1);
    CHECK(is_near(evenarm_problem_parameter_value(problem, 0), 0.25));
    return problem;
}

static void check_engine(struct evenarm_engine *engine, struct evenarm_error *error)
{
    double value = 0;
    bool finished = false;
    evenarm_engine_set_progress(engine, keep_progress, &finished);
    CHECK(evenarm_engine_propagate(engine, NULL, &value, error));
    CHECK(is_near(value, -cos(0.5)));
    CHECK(finished);
    evenarm_engine_set_progress(engine, NULL, NULL);
    CHECK(evenarm_engine_visit_terms(engine, keep_z, &value, error));
    CHECK(is_near(value, cos(0.5)));
    CHECK(evenarm_engine_metric(engine, "terms", &value, error));
    CHECK(is_near(value, 2));

    const double parameter = 0.5;
    double gradient = 0;
    CHECK(evenarm_engine_build_graph(engine, NULL, error));
    CHECK(evenarm_engine_energy(engine, &parameter, &value, error));
    CHECK(is_near(value, -cos(1)));
    CHECK(evenarm_engine_gradient(engine, &parameter, &value, &gradient, error));
    CHECK(is_near(gradient, 2 * sin(1)));
}

static void check_progress_after_each_gate(struct evenarm_error *error)
{
    const size_t gates = 300;
    struct evenarm_problem *problem = create_problem(error);
    for (size_t i = 1; i < gates; i++)
        CHECK(evenarm_problem_add_gate(problem, "X0", EVENARM_NONE, 0.01, error));
    struct evenarm_engine *engine = evenarm_engine_create(problem, MPI_COMM_NULL, NULL, error);
    CHECK(engine != NULL);
    size_t calls = 0;
    double value = 0;
    evenarm_engine_set_progress(engine, count_progress, &calls);
    CHECK(evenarm_engine_propagate(engine, NULL, &value, error) && calls == gates);
    CHECK(evenarm_engine_propagate(engine, NULL, &value, error) && calls == 2 * gates);
    CHECK(evenarm_engine_build_graph(engine, NULL, error) && calls == 3 * gates);
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
}

int main(void)
{
    struct evenarm_error *error = &guarded.error;
    memset(guarded.after, '!', sizeof guarded.after - 1);
    CHECK(strchr(evenarm_version(), '.') != NULL);
    check_readers(error);
    struct evenarm_problem *problem = create_problem(error);
    struct evenarm_engine *engine = evenarm_engine_create(
        problem, MPI_COMM_NULL,
        "threads=1,partitions=2,layout=dense,routing=linear,memory_limit=4GiB,"
        "prune=0,check_symmetry=1,dropped_norm=1",
        error);
    CHECK(engine != NULL);
    evenarm_problem_destroy(problem);
    check_engine(engine, error);
    evenarm_engine_destroy(engine);
    check_progress_after_each_gate(error);
    CHECK(strspn(guarded.after, "!") == sizeof guarded.after - 1);
    puts("done");
    return 0;
}
