/* Two Ising circuits: kicks of X between fixed ZZ gates, and small steps in a tilted field. */
#include "engine/problem/model.h"
#include "engine/problem/parameters.h"

#include <math.h>

static bool add_field(struct problem *problem, char letter, int32_t parameter, struct error *error)
{
    for (uint32_t site = 0; site < problem->sites; site++)
        if (!model_add_gate(problem, parameter, 1, error, "%c%u", letter, site))
            return false;
    return true;
}

static bool add_couplings(struct problem *problem, const struct lattice *lattice,
                          struct angle angle, struct error *error)
{
    for (size_t i = 0; i < lattice->bond_count; i++)
        if (!model_add_gate(problem, angle.parameter, angle.factor, error, "Z%u Z%u",
                            lattice->bonds[i].low, lattice->bonds[i].high))
            return false;
    return true;
}

static bool fill_kicked(struct problem *problem, const struct lattice *lattice,
                        const double *settings, struct error *error)
{
    return problem_add_input(problem, NULL, settings[0], error) &&
           model_add_observable(problem, 1, error, "Z%u", lattice->middle.low) &&
           add_field(problem, 'X', 0, error) &&
           add_couplings(problem, lattice, angle_fixed(settings[1]), error);
}

const struct model model_kicked_ising = {
    .name = "kicked-ising",
    .basis = BASIS_PAULI,
    .modes = 1,
    .lattice = "heavy-hex",
    .steps = 20,
    .truncation = {8, 5e-5},
    .settings = {{"x-angle", M_PI_4}, {"zz-angle", M_PI_2}},
    .fill = fill_kicked,
};

static bool fill_tilted(struct problem *problem, const struct lattice *lattice,
                        const double *settings, struct error *error)
{
    for (int i = 0; i < 3; i++)
        if (!problem_add_input(problem, NULL, settings[i], error))
            return false;
    return model_add_observable(problem, 1, error, "Z%u Z%u", lattice->middle.low,
                                lattice->middle.high) &&
           add_couplings(problem, lattice, (struct angle){0, 1}, error) &&
           add_field(problem, 'Z', 1, error) && add_field(problem, 'X', 2, error);
}

const struct model model_tilted_ising = {
    .name = "tilted-ising",
    .basis = BASIS_PAULI,
    .modes = 1,
    .lattice = "8x8",
    .steps = 21,
    .truncation = {NO_MAX_WEIGHT, 1e-6},
    .settings = {{"zz-angle", 0.075}, {"z-angle", 0.05}, {"x-angle", 0.05}},
    .fill = fill_tilted,
};
