/* `evenarm-engine generate`: prints a model's problem. */
#include "engine/cli/command.h"
#include "engine/input/load.h"
#include "engine/input/values.h"
#include "engine/problem/model.h"
#include "schemas/util/file.h"

#include <string.h>

/* Those from X_ANGLE on are settings of the models, under the same names. */
enum option_index {
    LATTICE,
    STEPS,
    OBSERVABLE,
    MEAN_Z,
    MAX_WEIGHT,
    MIN_COEFF,
    X_ANGLE,
    ZZ_ANGLE,
    Z_ANGLE,
    TIME_STEP,
    HOPPING,
    INTERACTION,
    OPTION_COUNT,
};

#define KEY(index) (0x100 + (index))

static const struct argp_option options[] = {
    {"lattice", KEY(LATTICE), "SHAPE", 0, "heavy-hex (127 sites), a chain (60) or a grid (8x8)", 1},
    {"steps", KEY(STEPS), "N", 0, "Trotter steps", 1},
    {"observable", KEY(OBSERVABLE), "SUM", 0, "Measure this sum, such as 'Z0 Z1'", 1},
    {"mean-z", KEY(MEAN_Z), 0, 0, "Measure the mean of Z over all sites", 1},
    {"max-weight", KEY(MAX_WEIGHT), "W", 0, "The limit on a term's factors, or none", 1},
    {"min-coeff", KEY(MIN_COEFF), "C", 0, "The limit on a term's size, or none", 1},
    {"x-angle", KEY(X_ANGLE), "A", 0, "Ising: the angle of each X gate, such as 7*pi/16", 2},
    {"zz-angle", KEY(ZZ_ANGLE), "A", 0, "Ising: the angle of each ZZ gate", 2},
    {"z-angle", KEY(Z_ANGLE), "A", 0, "Tilted Ising: the angle of each Z gate", 2},
    {"time-step", KEY(TIME_STEP), "DT", 0, "Hubbard: the length of a step", 3},
    {"hopping", KEY(HOPPING), "T", 0, "Hubbard: t", 3},
    {"interaction", KEY(INTERACTION), "U", 0, "Hubbard: U", 3},
    {0},
};

struct generate_options {
    const struct model *model;
    const char *given[OPTION_COUNT];
    struct error *error;
};

static bool find_model(struct generate_options *choice, const char *name)
{
    const char *names[MODEL_COUNT];
    for (size_t i = 0; i < MODEL_COUNT; i++)
        names[i] = models[i]->name;
    size_t chosen = 0;
    if (choice->model)
        return error_set(choice->error, STATUS_BAD_INPUT, "name one model; \"%s\" is a second",
                         name);
    if (!option_choice("generate", name, names, MODEL_COUNT, &chosen, choice->error))
        return false;
    choice->model = models[chosen];
    return true;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct generate_options *choice = state->input;
    if (key == ARGP_KEY_ARG || key == ARGP_KEY_NO_ARGS)
        return find_model(choice, text ? text : "") ? 0 : EINVAL;
    if (key < KEY(0) || key >= KEY(OPTION_COUNT))
        return ARGP_ERR_UNKNOWN;
    choice->given[key - KEY(0)] = text ? text : "";
    return 0;
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .args_doc = "kicked-ising|tilted-ising|hubbard",
    .doc = "Prints a model's circuit as an evenarm.problem/1.\v"
           "Defaults:\n"
           "  kicked-ising  heavy-hex, 20 steps, X pi/4, ZZ pi/2, limits 8 and 5e-5\n"
           "  tilted-ising  8x8, 21 steps, ZZ 0.075, Z 0.05, X 0.05, limit 1e-6\n"
           "  hubbard       60, 29 steps of 0.2, t 1, U -2, limits 6 and 1e-4\n\n"
           "Examples:\n"
           "  evenarm-engine generate kicked-ising --steps 5 --x-angle pi/8 > ising.json\n"
           "  evenarm-engine generate hubbard --lattice 4x4 --interaction 4 > hubbard.json",
};

static bool read_settings(const struct generate_options *choice, double *values,
                          struct error *error)
{
    const struct model_setting *settings = choice->model->settings;
    for (size_t i = 0; i < MODEL_MAX_SETTINGS; i++)
        values[i] = settings[i].value;
    for (size_t option = X_ANGLE; option < OPTION_COUNT; option++) {
        const char *name = options[option].name;
        if (!choice->given[option])
            continue;
        size_t i = 0;
        while (i < MODEL_MAX_SETTINGS && !(settings[i].name && strcmp(settings[i].name, name) == 0))
            i++;
        if (i == MODEL_MAX_SETTINGS)
            return error_set(error, STATUS_BAD_INPUT, "%s has no --%s", choice->model->name, name);
        if (!value_parse(choice->given[option], &values[i], error))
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

static bool adjust(struct problem *problem, const char *const *given, struct error *error)
{
    if (given[OBSERVABLE] || given[MEAN_Z])
        problem->observable_count = 0;
    struct truncation *limits = &problem->truncation;
    return (!given[OBSERVABLE] ||
            observable_parse(problem, given[OBSERVABLE], "--observable", error)) &&
           (!given[MEAN_Z] || add_mean_z(problem, error)) &&
           (!given[MAX_WEIGHT] ||
            option_max_weight(given[MAX_WEIGHT], &limits->max_weight, error)) &&
           (!given[MIN_COEFF] || option_min_coeff(given[MIN_COEFF], &limits->min_coeff, error));
}

static bool generate(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct generate_options choice = {.error = error};
    if (!command_parse(ranks, &argp, argc, argv, &choice, error))
        return false;
    const char *const *given = choice.given;
    int64_t steps = choice.model->steps;
    double settings[MODEL_MAX_SETTINGS];
    if (!read_settings(&choice, settings, error) ||
        (given[STEPS] &&
         !option_whole("--steps", given[STEPS], 1, PROBLEM_MAX_GATES, &steps, error)))
        return false;
    struct problem *problem =
        model_generate(choice.model, given[LATTICE] ? given[LATTICE] : choice.model->lattice,
                       (uint32_t)steps, settings, error);
    struct buffer text = {0};
    bool ok = problem && adjust(problem, given, error);
    if (ok) {
        problem_write(problem, &text);
        ok = file_write_output("-", text.data, text.length, error);
    }
    buffer_release(&text);
    problem_destroy(problem);
    return ok;
}

const struct engine_command command_generate = {"generate", "Print a model's problem", false,
                                                generate};
