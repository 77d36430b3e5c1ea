/* H = -t sum (c+_a c_b + h.c.) + U sum n_up n_down, from the Neel state. Site j holds modes 2j (up)
 * and 2j + 1 (down). The one parameter is the time step. */
#include "engine/problem/model.h"
#include "engine/problem/parameters.h"

enum {
    TIME_STEP,
    HOPPING,
    INTERACTION,
};

/* c+_a c_b + h.c. = (m(2a) m(2b+1) - m(2a+1) m(2b)) / 2 */
static bool add_hop(struct problem *problem, uint32_t a, uint32_t b, double hopping,
                    struct error *error)
{
    return model_add_gate(problem, 0, -hopping, error, "m%u m%u", 2 * a, 2 * b + 1) &&
           model_add_gate(problem, 0, hopping, error, "m%u m%u", 2 * a + 1, 2 * b);
}

/* n_up n_down = (I + up + down + up down) / 4, each mode standing for its pair of factors. */
static bool add_interaction(struct problem *problem, uint32_t site, double interaction,
                            struct error *error)
{
    uint32_t m = 4 * site;
    double scale = interaction / 2;
    return model_add_gate(problem, 0, scale, error, "m%u m%u", m, m + 1) &&
           model_add_gate(problem, 0, scale, error, "m%u m%u", m + 2, m + 3) &&
           model_add_gate(problem, 0, scale, error, "m%u m%u m%u m%u", m, m + 1, m + 2, m + 3);
}

static bool fill(struct problem *problem, const struct lattice *lattice, const double *settings,
                 struct error *error)
{
    if (lattice->columns == 0)
        return error_set(error, STATUS_BAD_INPUT, "the Hubbard model takes a chain or a grid");
    uint32_t watched = 2 * (lattice->sites * 46 / 60); /* site 46 of the default chain */
    bool ok = problem_add_input(problem, NULL, settings[TIME_STEP], error) &&
              model_add_observable(problem, 0.5, error, "I") &&
              model_add_observable(problem, 0.5, error, "m%u m%u", 2 * watched, 2 * watched + 1);
    for (size_t i = 0; i < lattice->bond_count; i++)
        for (uint32_t spin = 0; ok && spin < 2; spin++)
            ok = add_hop(problem, 2 * lattice->bonds[i].low + spin,
                         2 * lattice->bonds[i].high + spin, settings[HOPPING], error);
    for (uint32_t site = 0; ok && site < lattice->sites; site++) {
        bool down = (site / lattice->columns + site % lattice->columns) % 2 == 0;
        problem->occupied[2 * site + down] = true;
        ok = add_interaction(problem, site, settings[INTERACTION], error);
    }
    return ok;
}

const struct model model_hubbard = {
    .name = "hubbard",
    .basis = BASIS_MAJORANA,
    .modes = 2,
    .lattice = "60",
    .steps = 29,
    .truncation = {6, 1e-4},
    .settings = {{"time-step", 0.2}, {"hopping", 1}, {"interaction", -2}},
    .fill = fill,
};
