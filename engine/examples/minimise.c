/* Finds the ground state energy of a transverse-field Ising ring, H = -sum ZZ - sum X, by gradient
 * descent over the angles of a layered circuit. The graph is built once and replayed at every step.
 *
 *   cc minimise.c $(pkg-config --cflags --libs evenarm-engine) -o minimise
 *   mpirun -n 2 ./minimise
 */
#include <evenarm-engine.h>

#include <stdio.h>

enum {
    SITES = 6,
    LAYERS = SITES / 2, /* enough to reach the ground state exactly */
    ANGLES = 2 * LAYERS,
    MOST_STEPS = 500,
};

struct iterate {
    double angles[ANGLES];
    double gradient[ANGLES];
    double energy;
};

static bool add_gates(struct evenarm_problem *problem, struct evenarm_error *error)
{
    const double quarter_turn = 1.5707963267948966;
    char term[32];
    bool ok = true;
    for (int site = 0; ok && site < SITES; site++) { /* from |0> to |+> */
        snprintf(term, sizeof term, "Y%d", site);
        ok = evenarm_problem_add_gate(problem, term, EVENARM_NONE, quarter_turn, error);
    }
    for (int angle = 0; ok && angle < ANGLES; angle++) {
        ok = evenarm_problem_add_parameter(problem, 0.3, error);
        for (int site = 0; ok && site < SITES; site++) {
            if (angle % 2 == 0)
                snprintf(term, sizeof term, "Z%d Z%d", site, (site + 1) % SITES);
            else
                snprintf(term, sizeof term, "X%d", site);
            ok = evenarm_problem_add_gate(problem, term, angle, 1, error);
        }
    }
    return ok;
}

static bool set_hamiltonian(struct evenarm_problem *problem, struct evenarm_error *error)
{
    char sum[32 * SITES];
    size_t length = 0;
    for (int site = 0; site < SITES; site++)
        length += (size_t)snprintf(sum + length, sizeof sum - length, " - Z%d Z%d - X%d", site,
                                   (site + 1) % SITES, site);
    return evenarm_problem_set_observable(problem, sum, error);
}

static bool evaluate(struct evenarm_engine *engine, struct iterate *point,
                     struct evenarm_error *error)
{
    return evenarm_engine_gradient(engine, point->angles, &point->energy, point->gradient, error);
}

/* Barzilai and Borwein's step length, halved whenever a step goes uphill. Every rank gets the same
 * numbers, so all take the same steps. */
static bool descend(struct evenarm_engine *engine, struct iterate *best, bool speaks,
                    struct evenarm_error *error)
{
    double rate = 0.01;
    for (int step = 0; step < MOST_STEPS; step++) {
        struct iterate next;
        double slope = 0;
        for (int i = 0; i < ANGLES; i++) {
            next.angles[i] = best->angles[i] - rate * best->gradient[i];
            slope += best->gradient[i] * best->gradient[i];
        }
        if (slope < 1e-12)
            break;
        if (speaks && step % 20 == 0)
            printf("step %3d  energy %.8f\n", step, best->energy);
        if (!evaluate(engine, &next, error))
            return false;
        if (next.energy > best->energy) {
            rate /= 2;
            continue;
        }
        double curvature = 0;
        for (int i = 0; i < ANGLES; i++)
            curvature += best->gradient[i] * (best->gradient[i] - next.gradient[i]);
        rate *= curvature > 0 ? slope / curvature : 2;
        *best = next;
    }
    return true;
}

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct evenarm_error error;
    struct evenarm_engine *engine = NULL;
    struct evenarm_problem *problem = evenarm_problem_create(EVENARM_PAULI, SITES, &error);
    if (!problem || !add_gates(problem, &error) || !set_hamiltonian(problem, &error)) {
        /* These calls are not collective, so the other ranks may not know. */
        fprintf(stderr, "minimise: %s\n", error.message);
        MPI_Abort(MPI_COMM_WORLD, (int)error.status);
    }
    struct iterate best;
    for (size_t i = 0; i < ANGLES; i++)
        best.angles[i] = evenarm_problem_parameter_value(problem, i);
    engine = evenarm_engine_create(problem, MPI_COMM_WORLD, "threads=1", &error);
    evenarm_problem_destroy(problem);

    bool ok = engine && evenarm_engine_build_graph(engine, NULL, &error) &&
              evaluate(engine, &best, &error) && descend(engine, &best, rank == 0, &error);
    if (rank == 0 && ok)
        printf("minimum   energy %.8f\n", best.energy);
    else if (rank == 0)
        fprintf(stderr, "minimise: %s\n", error.message);
    evenarm_engine_destroy(engine);
    MPI_Finalize();
    return ok ? 0 : (int)error.status;
}
