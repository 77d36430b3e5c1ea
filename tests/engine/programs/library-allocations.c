/* library-allocations PROBLEM OBSERVABLE SETTINGS
 *
 * Takes a problem through the library, from loading to its gradient, and fails each allocation in
 * turn: once alone, and once with all that follow it. Every such run must either report a lack of
 * memory or give the values of the undisturbed run, and must free all that it allocated.
 *
 * The library's sources are linked in with --wrap for each function below; see
 * tests/CMakeLists.txt. Allocations inside the C library, such as iconv_open()'s, are not covered.
 */
#include "engine/api/evenarm-engine.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAX_PARAMETERS = 16
};

static struct {
    long calls;
    long first_failure; /* counted from 1; 0 for none */
    bool keeps_failing;
    long live;
} heap;

static bool fails(void)
{
    heap.calls++;
    bool due =
        heap.keeps_failing ? heap.calls >= heap.first_failure : heap.calls == heap.first_failure;
    if (due)
        errno = ENOMEM;
    return due;
}

static void *counted(void *memory)
{
    heap.live += memory != NULL;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */
#define WRAP(result, name, ...)        \
    result __real_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t size)
{
    if (fails())
        return NULL;
    heap.live += !old;
    return __real_realloc(old, size);
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size)
{
    return __wrap_realloc(old, count * size);
}

WRAP(char *, strdup, const char *text)
{
    return fails() ? NULL : counted(__real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return fails() ? NULL : counted(__real_strndup(text, length));
}

WRAP(void, free, void *memory)
{
    heap.live -= memory != NULL;
    __real_free(memory);
}

WRAP(void *, mmap, void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return fails() ? MAP_FAILED : counted(__real_mmap(at, size, access, flags, file, offset));
}

WRAP(void *, mremap, void *old, size_t old_size, size_t size, int flags, ...)
{
    return fails() ? MAP_FAILED : __real_mremap(old, old_size, size, flags);
}

WRAP(int, munmap, void *memory, size_t size)
{
    heap.live--;
    return __real_munmap(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */

/* jansson does not survive a failure to grow its token buffer (see json_walk.c). No token in the
 * tests' files reaches 32 bytes, so sparing the requests of that one size avoids it. */
static void *jansson_malloc(size_t size)
{
    return size == 32 ? counted(__real_malloc(size)) : __wrap_malloc(size);
}

struct answers {
    double expectation;
    double energy;
    double terms;
    double coeff_sum;
    double series[2];
    double continued;
    double gradient[MAX_PARAMETERS];
};

static bool add_coeff(const char *term, double coeff, void *sum)
{
    *(double *)sum += coeff * (double)strlen(term);
    return true;
}

static bool operate(struct evenarm_engine *engine, const struct evenarm_problem *circuit,
                    struct answers *answers, struct evenarm_error *error)
{
    double parameters[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++)
        parameters[i] = i == 1 ? 0 : 0.3 + 0.1 * i;
    return evenarm_engine_propagate(engine, parameters, &answers->expectation, error) &&
           evenarm_engine_visit_terms(engine, add_coeff, &answers->coeff_sum, error) &&
           evenarm_engine_continue(engine, circuit, parameters, &answers->continued, error) &&
           evenarm_engine_series(engine, NULL, 2, answers->series, NULL, NULL, error) &&
           evenarm_engine_build_graph(engine, NULL, error) &&
           evenarm_engine_energy(engine, NULL, &answers->energy, error) &&
           evenarm_engine_gradient(engine, NULL, NULL, answers->gradient, error) &&
           evenarm_engine_metric(engine, "terms", &answers->terms, error);
}

static bool solve(char **argv, struct answers *answers, struct evenarm_error *error)
{
    heap.calls = 0;
    *answers = (struct answers){0};
    *error = (struct evenarm_error){0};
    struct evenarm_problem *problem = evenarm_problem_load(argv[1], error);
    struct evenarm_engine *engine = NULL;
    if (problem && evenarm_problem_append(problem, problem, error) &&
        (evenarm_problem_basis(problem) != EVENARM_PAULI ||
         evenarm_problem_add_channel(problem, "amplitude_damping", 0, 0.1, error)) &&
        evenarm_problem_parameter_count(problem) <= MAX_PARAMETERS &&
        evenarm_problem_set_observable(problem, argv[2], error))
        engine = evenarm_engine_create(problem, MPI_COMM_NULL, argv[3], error);
    bool ok = engine && operate(engine, problem, answers, error);
    evenarm_engine_destroy(engine);
    evenarm_problem_destroy(problem);
    return ok;
}

static bool are_equal(const struct answers *one, const struct answers *other)
{
    for (int i = 0; i < MAX_PARAMETERS; i++)
        if (one->gradient[i] != other->gradient[i])
            return false;
    return one->expectation == other->expectation && one->energy == other->energy &&
           one->terms == other->terms && one->coeff_sum == other->coeff_sum &&
           one->continued == other->continued && one->series[0] == other->series[0];
}

/* Returns what is wrong with a run under the failure that `heap` describes, or NULL. */
static const char *find_fault(char **argv, const struct answers *expected,
                              struct evenarm_error *error)
{
    struct answers answers;
    heap.live = 0;
    bool ok = solve(argv, &answers, error);
    if (heap.live != 0)
        return "a leak";
    if (ok)
        return are_equal(&answers, expected) ? NULL : "other values";
    bool clean = error->status == EVENARM_INCOMPLETE && strstr(error->message, "out of memory");
    return clean ? NULL : "another error";
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(jansson_malloc, __wrap_free);
    struct answers expected;
    struct evenarm_error error = {.message = "expected PROBLEM OBSERVABLE SETTINGS"};
    if (argc != 4 || !solve(argv, &expected, &error)) {
        puts(error.message);
        return 2;
    }
    const long count = heap.calls;
    long faults = 0;
    long errors = 0;
    for (long i = 0; i < 2 * count; i++) {
        heap.first_failure = i % count + 1;
        heap.keeps_failing = i >= count;
        const char *fault = find_fault(argv, &expected, &error);
        if (fault)
            printf("allocation %ld%s gave %s: %s\n", heap.first_failure,
                   heap.keeps_failing ? " and later" : "", fault, error.message);
        faults += fault != NULL;
        errors += error.status == EVENARM_INCOMPLETE;
    }
    printf("%ld allocations, %ld errors, %ld faults\n", count, errors, faults);
    return faults > 0 || errors < count;
}
