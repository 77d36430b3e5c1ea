#include "engine/input/load.h"

#include "engine/input/fermion_text.h"
#include "engine/input/json_walk.h"
#include "engine/problem/parameters.h"
#include "engine/problem/problem.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

enum problem_key {
    SCHEMA,
    BASIS,
    SITES,
    GATES, /* the last that is required */
    STATE,
    OBSERVABLE,
    PARAMETERS,
    TRUNCATION,
    DESCRIPTION,
    EDITOR_SCHEMA,
    MEMBER_COUNT,
};

static const char *const member_keys[MEMBER_COUNT] = {
    "schema",     "basis",      "sites",      "gates",       "state",
    "observable", "parameters", "truncation", "description", "$schema",
};

static bool refuse_key(const char *key, const char *const *keys, size_t count, struct error *error)
{
    const char *near = text_suggest(key, keys, count);
    if (near)
        return error_set(error, STATUS_BAD_INPUT, "unknown key \"%.60s\"; did you mean \"%s\"?",
                         key, near);
    return error_set(error, STATUS_BAD_INPUT, "unknown key \"%.60s\"", key);
}

/* Finds the members of `object`; one that is absent or null is left NULL. */
static bool read_fields(json_t *object, const char *const *keys, size_t count, json_t **fields,
                        struct error *error)
{
    if (!json_is_object(object))
        return error_set(error, STATUS_BAD_INPUT, "expected an object with \"%s\"", keys[0]);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        size_t i = 0;
        while (i < count && strcmp(keys[i], key) != 0)
            i++;
        if (i == count)
            return refuse_key(key, keys, count, error);
        fields[i] = json_is_null(value) ? NULL : value;
    }
    return true;
}

static bool read_real(const json_t *value, const char *what, double *real, struct error *error)
{
    *real = json_number_value(value);
    return json_is_number(value) ||
           (json_is_string(value) && number_parse_real(json_string_value(value), real)) ||
           error_set(error, STATUS_BAD_INPUT, "%s must be a number, such as 0.5", what);
}

static bool read_whole(const json_t *value, const char *what, int least, int most, int *whole,
                       struct error *error)
{
    double real = 0;
    if (!read_real(value, what, &real, error) || real != floor(real) || real < least || real > most)
        return error_set(error, STATUS_BAD_INPUT, "%s must be a whole number from %d to %d", what,
                         least, most);
    *whole = (int)real;
    return true;
}

static bool read_term(struct problem *problem, const json_t *value, struct term *term,
                      struct error *error)
{
    if (!json_is_string(value))
        return error_set(error, STATUS_BAD_INPUT, "needs a \"term\", such as \"%s\"",
                         problem->basis == BASIS_PAULI ? "Z0 Z1" : "m0 m1");
    return term_parse(problem, json_string_value(value), term, error);
}

static bool read_site(json_t *item, void *context, struct error *error)
{
    struct problem *problem = context;
    int site = 0;
    if (!read_whole(item, "an occupied site", 0, (int)problem->sites - 1, &site, error))
        return false;
    if (problem->occupied[site])
        return error_set(error, STATUS_BAD_INPUT,
                         "site %d comes twice; \"state\" lists the sites that are 1, not the bits",
                         site);
    problem->occupied[site] = true;
    return true;
}

static bool read_parameter(json_t *item, void *problem, struct error *error)
{
    double value = 0;
    return read_real(item, "a parameter", &value, error) &&
           problem_add_input(problem, NULL, value, error);
}

/* Fermionic products are summed first, since only their sum is Hermitian. */
struct observable_list {
    struct problem *problem;
    struct fermion_sum fermions;
    size_t count;
};

static bool check_operators(const json_t *value, const char *key, struct error *error)
{
    return json_is_string(value) ||
           error_set(error, STATUS_BAD_INPUT, "\"%s\" must be a text, such as \"2^ 0\"", key);
}

static bool read_observable_term(json_t *item, void *context, struct error *error)
{
    enum {
        TERM,
        COEFF,
        FERMION
    };
    static const char *const keys[] = {"term", "coeff", "fermion"};
    struct observable_list *list = context;
    json_t *fields[ARRAY_COUNT(keys)] = {0};
    struct term term;
    double coeff = 1;
    list->fermions.origin = list->count++;
    if (!read_fields(item, keys, ARRAY_COUNT(keys), fields, error))
        return false;
    if (json_object_get(item, "coeff") && !read_real(fields[COEFF], "\"coeff\"", &coeff, error))
        return false;
    if (!fields[FERMION])
        return read_term(list->problem, fields[TERM], &term, error) &&
               problem_add_observable(list->problem, term, coeff, error);
    if (fields[TERM])
        return error_set(error, STATUS_BAD_INPUT, "has both \"term\" and \"fermion\"");
    return check_operators(fields[FERMION], "fermion", error) &&
           fermion_parse(list->problem, json_string_value(fields[FERMION]), coeff, &list->fermions,
                         error);
}

static bool read_observable(const struct json_walk *walk, size_t offset, struct problem *problem)
{
    struct observable_list list = {.problem = problem};
    bool ok = json_walk_list(walk, offset, "observable", read_observable_term, &list);
    if (ok && !problem_add_fermion_observable(problem, &list.fermions, walk->error)) {
        error_format_prefix(walk->error, "observable[%zu]", list.fermions.origin);
        ok = error_locate(walk->error, walk->name, walk->text, offset);
    }
    fermion_sum_release(&list.fermions);
    return ok;
}

static bool add_excitation(struct problem *problem, const json_t *value, struct circuit_gate gate,
                           struct error *error)
{
    struct ladder_product product;
    return check_operators(value, "excitation", error) &&
           ladders_parse(problem, json_string_value(value), &product, error) &&
           problem_add_excitation(problem, &product, gate, error);
}

static bool add_fermion_gate(struct problem *problem, const json_t *value, struct circuit_gate gate,
                             struct error *error)
{
    SCOPED(fermion_sum_release) struct fermion_sum sum = {0};
    return check_operators(value, "fermion", error) &&
           fermion_parse(problem, json_string_value(value), 1, &sum, error) &&
           problem_add_fermion_gate(problem, &sum, gate, error);
}

static bool read_channel(json_t *item, struct problem *problem, struct error *error)
{
    static const char *const keys[] = {"channel", "site", "p"};
    json_t *fields[ARRAY_COUNT(keys)] = {0};
    if (!read_fields(item, keys, ARRAY_COUNT(keys), fields, error))
        return false;
    if (!json_is_string(fields[0]))
        return error_set(error, STATUS_BAD_INPUT,
                         "\"channel\" must be a name, such as \"depolarizing\"");
    enum channel channel = CHANNEL_NONE;
    int site = 0;
    double p = 0;
    return channel_find(json_string_value(fields[0]), &channel, error) &&
           read_whole(fields[1], "\"site\"", 0, (int)problem->sites - 1, &site, error) &&
           read_real(fields[2], "\"p\"", &p, error) &&
           problem_add_channel(problem, channel, site, p, error);
}

static bool read_gate(json_t *item, void *context, struct error *error)
{
    enum {
        TERM,
        ANGLE,
        PARAMETER,
        SCALE,
        EXACT,
        EXCITATION,
        FERMION
    };
    static const char *const keys[] = {"term",  "angle",      "parameter", "scale",
                                       "exact", "excitation", "fermion"};
    struct problem *problem = context;
    if (json_object_get(item, "channel"))
        return read_channel(item, problem, error);
    json_t *fields[ARRAY_COUNT(keys)] = {0};
    struct circuit_gate gate = {.parameter = NO_PARAMETER, .factor = 1};
    if (!read_fields(item, keys, ARRAY_COUNT(keys), fields, error))
        return false;
    if (!!fields[TERM] + !!fields[EXCITATION] + !!fields[FERMION] > 1)
        return error_set(error, STATUS_BAD_INPUT,
                         "a gate has one of \"term\", \"excitation\" and \"fermion\"");
    if (!fields[EXCITATION] && !fields[FERMION] &&
        !read_term(problem, fields[TERM], &gate.term, error))
        return false;
    if (!fields[ANGLE] == !fields[PARAMETER])
        return error_set(error, STATUS_BAD_INPUT, "a gate has either \"angle\" or \"parameter\"");
    if (fields[ANGLE] && fields[SCALE])
        return error_set(error, STATUS_BAD_INPUT, "\"scale\" goes with \"parameter\" only");
    if (fields[PARAMETER] && problem->parameter_count == 0)
        return error_set(error, STATUS_BAD_INPUT, "uses a parameter, but \"parameters\" has none");
    if (fields[EXACT] && !json_is_boolean(fields[EXACT]))
        return error_set(error, STATUS_BAD_INPUT, "\"exact\" must be true or false");
    gate.exact = json_is_true(fields[EXACT]);
    if (fields[ANGLE] && !read_real(fields[ANGLE], "\"angle\"", &gate.factor, error))
        return false;
    if (fields[SCALE] && !read_real(fields[SCALE], "\"scale\"", &gate.factor, error))
        return false;
    if (fields[PARAMETER] && !read_whole(fields[PARAMETER], "\"parameter\"", 0,
                                         (int)problem->parameter_count - 1, &gate.parameter, error))
        return false;
    if (fields[EXCITATION])
        return add_excitation(problem, fields[EXCITATION], gate, error);
    if (fields[FERMION])
        return add_fermion_gate(problem, fields[FERMION], gate, error);
    return problem_add_gate(problem, gate, error);
}

static bool read_truncation(json_t *value, void *context, struct error *error)
{
    static const char *const keys[] = {"max_weight", "min_coeff"};
    struct truncation *limits = context;
    json_t *fields[ARRAY_COUNT(keys)] = {0};
    if (json_is_null(value))
        return true;
    if (!read_fields(value, keys, ARRAY_COUNT(keys), fields, error) ||
        (fields[0] &&
         !read_whole(fields[0], "\"max_weight\"", 0, INT32_MAX, &limits->max_weight, error)) ||
        (fields[1] && !read_real(fields[1], "\"min_coeff\"", &limits->min_coeff, error)))
        return false;
    return !fields[1] || limits->min_coeff >= 0 ||
           error_set(error, STATUS_BAD_INPUT, "\"min_coeff\" cannot be negative");
}

static bool read_basis(json_t *value, void *context, struct error *error)
{
    enum basis *basis = context;
    for (*basis = BASIS_PAULI; *basis <= BASIS_MAJORANA; ++*basis)
        if (json_is_string(value) && strcmp(json_string_value(value), basis_name(*basis)) == 0)
            return true;
    return error_set(error, STATUS_BAD_INPUT, "\"basis\" must be \"pauli\" or \"majorana\"");
}

static bool read_sites(json_t *value, void *sites, struct error *error)
{
    return read_whole(value, "\"sites\"", 1, PROBLEM_MAX_SITES, sites, error);
}

static bool read_unknown_key(json_t *key, void *context, struct error *error)
{
    (void)context;
    return refuse_key(json_string_value(key), member_keys, MEMBER_COUNT, error);
}

static bool check_string(json_t *value, void *context, struct error *error)
{
    (void)context;
    return json_is_string(value) || error_set(error, STATUS_BAD_INPUT, "expected a string");
}

/* An offset of 0 is an absent member, and leaves the default. */
static bool read_member(const struct json_walk *walk, size_t offset, json_item_visitor *read,
                        void *context)
{
    if (!offset)
        return true;
    json_auto_t *value = json_walk_value(walk, offset);
    if (!value)
        return false;
    return read(value, context, walk->error) ||
           error_locate(walk->error, walk->name, walk->text, offset);
}

static bool read_list(const struct json_walk *walk, const size_t *offsets, enum problem_key member,
                      json_item_visitor *read, struct problem *problem)
{
    return !offsets[member] ||
           json_walk_list(walk, offsets[member], member_keys[member], read, problem);
}

/* The schema comes first, so that another kind of file is named as such and not by its keys. */
static bool find_members(const struct json_walk *walk, size_t *offsets)
{
    size_t unknown = 0;
    if (!json_walk_members(walk, member_keys, MEMBER_COUNT, offsets, &unknown))
        return false;
    json_auto_t *schema = offsets[SCHEMA] ? json_walk_value(walk, offsets[SCHEMA]) : NULL;
    if (offsets[SCHEMA] && !schema)
        return false;
    bool known = schema_check(json_string_value(schema), PROBLEM_SCHEMA,
                              text_place(walk->name, walk->text, offsets[SCHEMA]), walk->error);
    if (!known || !read_member(walk, unknown, read_unknown_key, NULL))
        return false;
    for (enum problem_key member = BASIS; member <= GATES; member++)
        if (!offsets[member])
            return error_at(walk->error, (struct place){.file = walk->name},
                            "the key \"%s\" is missing", member_keys[member]);
    return read_member(walk, offsets[DESCRIPTION], check_string, NULL) &&
           read_member(walk, offsets[EDITOR_SCHEMA], check_string, NULL);
}

struct problem *problem_json_parse(const char *text, const char *name, struct error *error)
{
    const struct json_walk walk = {name, text, strlen(text), error};
    size_t offsets[MEMBER_COUNT];
    enum basis basis = BASIS_PAULI;
    int sites = 0;
    if (!find_members(&walk, offsets) || !read_member(&walk, offsets[BASIS], read_basis, &basis) ||
        !read_member(&walk, offsets[SITES], read_sites, &sites))
        return NULL;
    struct problem *problem = problem_create(basis, sites, error);
    if (problem && read_list(&walk, offsets, STATE, read_site, problem) &&
        (!offsets[OBSERVABLE] || read_observable(&walk, offsets[OBSERVABLE], problem)) &&
        read_list(&walk, offsets, PARAMETERS, read_parameter, problem) &&
        read_member(&walk, offsets[TRUNCATION], read_truncation, &problem->truncation) &&
        read_list(&walk, offsets, GATES, read_gate, problem))
        return problem;
    problem_destroy(problem);
    return NULL;
}

bool problem_json_parse_observable(struct problem *problem, const char *text, const char *name,
                                   struct error *error)
{
    const struct json_walk walk = {name, text, strlen(text), error};
    size_t offset = strspn(text, " \t\n");
    size_t unknown = 0;
    if (text[offset] == '{') {
        if (!json_walk_members(&walk, &member_keys[OBSERVABLE], 1, &offset, &unknown))
            return false;
        if (!offset)
            return error_at(error, (struct place){.file = name}, "has no key \"observable\"");
    }
    return read_observable(&walk, offset, problem);
}
