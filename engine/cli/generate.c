/* `evenarm-engine generate`: prints a model's problem. */
#include "engine/cli/command.h"
#include "engine/input/load.h"
#include "engine/input/values.h"
#include "engine/problem/model.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>

struct generate_options {
    const char *lattice;
    const char *steps;
    const char *observable;
    const char *max_weight;
    const char *min_coeff;
    bool mean_z;
    const char *settings[6]; /* in the order of setting_rows */
};

static const struct option_row options[] = {
    {"lattice", "SHAPE", "heavy-hex (127 sites), a chain (60) or a grid (8x8)",
     OPTION_MEMBER(struct generate_options, lattice), .section = 1},
    {"steps", "N", "Trotter steps", OPTION_MEMBER(struct generate_options, steps)},
    {"observable", "SUM", "Measure this sum, such as 'Z0 Z1'",
     OPTION_MEMBER(struct generate_options, observable)},
    {"mean-z", NULL, "Measure the mean of Z over all sites",
     OPTION_MEMBER(struct generate_options, mean_z)},
    {"max-weight", "W", "The limit on a term's factors, or none",
     OPTION_MEMBER(struct generate_options, max_weight)},
    {"min-coeff", "C", "The limit on a term's size, or none",
     OPTION_MEMBER(struct generate_options, min_coeff)},
    {0},
};

/* The settings of the models, under the same names. */
static const struct option_row setting_rows[] = {
    {"x-angle", "A", "Ising: the angle of each X gate, such as 7*pi/16",
     OPTION_MEMBER(struct generate_options, settings[0]), .section = 2},
    {"zz-angle", "A", "Ising: the angle of each ZZ gate",
     OPTION_MEMBER(struct generate_options, settings[1])},
    {"z-angle", "A", "Tilted Ising: the angle of each Z gate",
     OPTION_MEMBER(struct generate_options, settings[2])},
    {"time-step", "DT", "Hubbard: the length of a step",
     OPTION_MEMBER(struct generate_options, settings[3]), .section = 3},
    {"hopping", "T", "Hubbard: t", OPTION_MEMBER(struct generate_options, settings[4])},
    {"interaction", "U", "Hubbard: U", OPTION_MEMBER(struct generate_options, settings[5])},
    {0},
};

static const char help[] =
    "Prints a model's circuit as an evenarm.problem/1.\v"
    "Defaults:\n"
    "  kicked-ising  heavy-hex, 20 steps, X pi/4, ZZ pi/2, limits 8 and 5e-5\n"
    "  tilted-ising  8x8, 21 steps, ZZ 0.075, Z 0.05, X 0.05, limit 1e-6\n"
    "  hubbard       60, 29 steps of 0.2, t 1, U -2, limits 6 and 1e-4\n\n"
    "Examples:\n"
    "  evenarm-engine generate kicked-ising --steps 5 --x-angle pi/8 > ising.json\n"
    "  evenarm-engine generate hubbard --lattice 4x4 --interaction 4 > hubbard.json";

static const struct model *find_model(struct text_list operands, struct error *error)
{
    const char *names[MODEL_COUNT];
    for (size_t i = 0; i < MODEL_COUNT; i++)
        names[i] = models[i]->name;
    size_t chosen = 0;
    if (!option_choice("generate", operands.count ? operands.items[0] : "", names, MODEL_COUNT,
                       &chosen, error))
        return NULL;
    if (operands.count == 1)
        return models[chosen];
    error_format(error, STATUS_BAD_INPUT, "name one model; \"%s\" is a second", operands.items[1]);
    return NULL;
}

static bool read_settings(const struct model *model, const char *const *given, double *values,
                          struct error *error)
{
    const struct model_setting *settings = model->settings;
    for (size_t i = 0; i < MODEL_MAX_SETTINGS; i++)
        values[i] = settings[i].value;
    for (size_t option = 0; setting_rows[option].name; option++) {
        const char *name = setting_rows[option].name;
        if (!given[option])
            continue;
        size_t i = 0;
        while (i < MODEL_MAX_SETTINGS && !(settings[i].name && strcmp(settings[i].name, name) == 0))
            i++;
        if (i == MODEL_MAX_SETTINGS)
            return error_set(error, STATUS_BAD_INPUT, "%s has no --%s", model->name, name);
        if (!value_parse(given[option], &values[i], error))
            return error_prefix(error, "--%s", name);
    }
    return true;
}

static bool add_mean_z(struct problem *problem, struct error *error)
{
    if (problem->basis != BASIS_PAULI)
        return error_set(error, STATUS_BAD_INPUT, "--mean-z is for the Ising models");
    for (uint32_t site = 0; site < problem->sites; site++)
        if (!model_add_observable(problem, 1.0 / problem->sites, error, "Z%u", site))
            return false;
    return true;
}

static bool adjust(struct problem *problem, const struct generate_options *given,
                   struct error *error)
{
    if (given->observable || given->mean_z)
        problem->observable_count = 0;
    struct truncation *limits = &problem->truncation;
    return (!given->observable ||
            observable_parse(problem, given->observable, "--observable", error)) &&
           (!given->mean_z || add_mean_z(problem, error)) &&
           (!given->max_weight ||
            option_max_weight(given->max_weight, &limits->max_weight, error)) &&
           (!given->min_coeff || option_min_coeff(given->min_coeff, &limits->min_coeff, error));
}

bool command_generate(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct generate_options given = {0};
    const struct option_group groups[] = {
        {options, &given, NULL}, {setting_rows, &given, NULL}, {0}};
    struct text_list operands;
    if (!command_parse(ranks, argc, argv, "kicked-ising|tilted-ising|hubbard", help, groups,
                       &operands, error))
        return false;
    const struct model *model = find_model(operands, error);
    if (!model)
        return false;
    int64_t steps = model->steps;
    double settings[MODEL_MAX_SETTINGS];
    if (!read_settings(model, given.settings, settings, error) ||
        (given.steps && !option_whole("steps", given.steps, 1, PROBLEM_MAX_GATES, &steps, error)))
        return false;
    struct problem *problem = model_generate(model, given.lattice ? given.lattice : model->lattice,
                                             (uint32_t)steps, settings, error);
    SCOPED(buffer_release) struct buffer text = {0};
    bool ok = problem && adjust(problem, &given, error);
    if (ok)
        problem_write(problem, &text);
    problem_destroy(problem);
    return ok && file_write_output("-", text.data, text.length, error);
}
