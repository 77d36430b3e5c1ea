#include "engine/cli/run.h"

#include "engine/cli/result.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <math.h>
#include <string.h>

enum {
    AUTOMATIC_RUNGS = 4,
};

static bool read_limits(struct limit_ladder *ladder, const char *list, bool weights, size_t *count,
                        struct error *error)
{
    for (*count = 0; list; ++*count) {
        if (*count == LADDER_MAX_RUNGS)
            return error_set(error, STATUS_BAD_INPUT, "a ladder has at most %d rungs",
                             LADDER_MAX_RUNGS);
        char word[64];
        list += strspn(list, " ");
        snprintf(word, sizeof word, "%.*s", (int)strcspn(list, ","), list);
        struct truncation *rung = &ladder->rungs[*count];
        if (weights ? !option_max_weight(word, &rung->max_weight, error)
                    : !option_min_coeff(word, &rung->min_coeff, error))
            return false;
        list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
    }
    return true;
}

static bool add_harsher_rungs(struct limit_ladder *ladder, enum basis basis, struct error *error)
{
    struct truncation last = ladder->rungs[0];
    if (last.max_weight < 0 && last.min_coeff <= 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "--ladder needs a limit to vary; add --min-coeff or --max-weight");
    int step = basis == BASIS_MAJORANA || last.max_weight >= 10 ? 2 : 1;
    ladder->count = 0;
    for (int below = AUTOMATIC_RUNGS - 1; below >= 0; below--) {
        struct truncation rung = last;
        if (last.max_weight >= 0)
            rung.max_weight -= below * step;
        /* Round through text, so that ten times 1e-5 is exactly the double 1e-4. */
        char text[32];
        snprintf(text, sizeof text, "%.12g", last.min_coeff * pow(10, below));
        if (below > 0 && last.min_coeff > 0 && !number_parse_real(text, &rung.min_coeff))
            continue;
        if (below == 0 || ((last.max_weight < 0 || rung.max_weight > 0) && rung.min_coeff < 1))
            ladder->rungs[ladder->count++] = rung;
    }
    return true;
}

bool ladder_plan(struct limit_ladder *ladder, const char *max_weights, const char *min_coeffs,
                 const struct problem *problem, struct error *error)
{
    size_t weights = 0;
    size_t coeffs = 0;
    ladder->rungs[0] = problem->truncation;
    if (!read_limits(ladder, max_weights, true, &weights, error) ||
        !read_limits(ladder, min_coeffs, false, &coeffs, error))
        return false;
    if (weights > 1 && coeffs > 1 && weights != coeffs)
        return error_set(error, STATUS_BAD_INPUT,
                         "--max-weight has %zu rungs and --min-coeff %zu; give as many, or one",
                         weights, coeffs);
    ladder->count = weights > coeffs ? weights : coeffs;
    for (size_t i = 1; i < ladder->count; i++) {
        if (weights <= 1)
            ladder->rungs[i].max_weight = ladder->rungs[0].max_weight;
        if (coeffs <= 1)
            ladder->rungs[i].min_coeff = ladder->rungs[0].min_coeff;
    }
    return ladder->count > 1 || add_harsher_rungs(ladder, problem->basis, error);
}

static void print_rung(const json_t *rung, bool first)
{
    static const struct {
        const char *key;
        int width;
        int figures;
    } columns[] = {
        {"max_weight", 10, 9}, {"min_coeff", 11, 4},    {"expectation", 19, 12},
        {"change", 11, 3},     {"dropped_norm", 14, 3}, {"terms", 12, 15},
    };
    for (size_t i = 0; first && i < ARRAY_COUNT(columns); i++)
        printf("%*s", columns[i].width, columns[i].key);
    if (first)
        printf("%11s\n", "time");
    for (size_t i = 0; i < ARRAY_COUNT(columns); i++) {
        const json_t *value = json_object_get(rung, columns[i].key);
        if (json_is_number(value))
            printf("%*.*g", columns[i].width, columns[i].figures, json_number_value(value) + 0.0);
        else
            printf("%*s", columns[i].width, "-");
    }
    printf(
        "%11s\n",
        number_format_seconds(json_number_value(json_object_get(rung, "propagate_seconds"))).text);
    fflush(stdout); /* a later rung may take hours, or run out of memory */
}

static json_t *make_rung(struct truncation limits, const json_t *metrics, double change)
{
    static const char *const keys[] = {"expectation", "dropped_norm", "dropped_bound", "terms",
                                       "propagate_seconds"};
    json_t *rung = json_object();
    result_set_limits(rung, limits);
    json_object_set_new(rung, "change", json_real_or_null(change));
    for (size_t i = 0; i < ARRAY_COUNT(keys); i++)
        if (json_object_get(metrics, keys[i]))
            json_object_set(rung, keys[i], json_object_get(metrics, keys[i]));
    return rung;
}

bool ladder_run(struct run_state *run, struct error *error)
{
    const struct limit_ladder *ladder = &run->ladder;
    json_t *rungs = json_array();
    json_t *config = json_object_get(run->result, "config");
    json_t *metrics = json_object_get(run->result, "metrics");
    json_object_set_new(run->result, "ladder", rungs);
    double before = NAN;
    /* If the last rung does not fit, the rungs before it are run until one is refused. */
    struct error refusal;
    bool all_fit = run_admit(run, &refusal);
    for (size_t i = 0; i < ladder->count; i++) {
        double value = 0;
        run->problem->truncation = ladder->rungs[i];
        if (!all_fit && i + 1 == ladder->count) {
            *error = refusal;
            return false;
        }
        if ((!all_fit && !run_admit(run, error)) || !core_propagate(run->core, &value, error))
            return false;
        if (!core_describe(run->core, config, metrics, error))
            return false;
        json_array_append_new(rungs, make_rung(ladder->rungs[i], metrics, value - before));
        before = value;
        progress_line_clear(&run->progress.line);
        if (run->prints)
            print_rung(json_array_get(rungs, i), i == 0);
    }
    return true;
}
