/* `evenarm-engine refit`: measures runs, and prints the planner's coefficients fitted to them. */
#include "engine/perfmodel/refit.h"
#include "engine/cli/command.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <time.h>

enum {
    LEAST_RUNS = 6,
    MOST_RUNS = 1000,
    SIZE_RANGE = 40, /* the longest run over the shortest */
};

struct refit_options {
    int64_t runs;
    double longest;
    bool growth;
};

static const struct option_row rows[] = {
    {"runs", "N", "Runs to measure (default: 66)",
     OPTION_WHOLE(struct refit_options, runs, LEAST_RUNS, MOST_RUNS)},
    {"longest", "TIME", "About how long the longest one takes (default: 8s)",
     OPTION_READ(struct refit_options, longest, option_read_time), .data = "8s or 1m"},
    {"growth", NULL, "Fit the extrapolation of counts instead of the times",
     OPTION_MEMBER(struct refit_options, growth)},
    {0},
};

static const char help[] =
    "Fits the coefficients of 'plan' to runs on this machine, which should be idle. Prints a "
    "replacement for engine/perfmodel/coefficients.def; rebuild to use it.\v"
    "Example:\n"
    "  evenarm-engine refit > new.def && mv new.def engine/perfmodel/coefficients.def";

/* Returns the number of runs that finished. */
static size_t measure(const struct refit_options *options, struct refit_sample *samples)
{
    uint64_t seed = 1;
    size_t count = 0;
    for (size_t i = 0; i < (size_t)options->runs; i++) {
        double seconds = options->longest / pow(SIZE_RANGE, random_unit(&seed));
        struct error error;
        bool ok = refit_sample_measure(&samples[count], i, seconds, (uint32_t)omp_get_num_procs(),
                                       &error);
        fprintf(stderr, "run %zu of %d: %s%s\n", i + 1, (int)options->runs,
                ok ? "measured" : "left out: ", ok ? "" : error.message);
        count += ok;
    }
    return count;
}

/* Prints the errors of a fit to the first three quarters of the runs on the rest, which shows
 * whether a fit carries over to other runs. Then fits all runs, and prints the table. */
static void fit(struct refit_sample *samples, size_t count, enum refit_kind kind)
{
    const size_t fitted[] = {count * 3 / 4, count};
    struct coefficients coef;
    for (size_t i = 0; i < 2; i++) {
        size_t first = fitted[i] % count;
        coef = refit_solve(samples, fitted[i], kind);
        struct refit_error before =
            refit_error_of(samples + first, count - first, kind, &coefficients_shipped);
        struct refit_error after = refit_error_of(samples + first, count - first, kind, &coef);
        fprintf(stderr,
                "Error on %zu %s runs: typically %.2fx before and %.2fx after; at worst %.2fx and "
                "%.2fx\n",
                count - first, first ? "held-out" : "fitted", before.typical, after.typical,
                before.worst, after.worst);
    }
    SCOPED(buffer_release) struct buffer text = {0};
    refit_put_table(&text, &coef);
    fputs(buffer_text(&text), stdout);
}

bool command_refit(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct refit_options options = {.runs = 66, .longest = 8};
    const struct option_group groups[] = {{rows, &options, NULL}, {0}};
    if (!command_parse(ranks, argc, argv, NULL, help, groups, NULL, error))
        return false;
    SCOPED_FREE struct refit_sample *samples = xcalloc((size_t)options.runs, sizeof *samples);
    double start = clock_seconds();
    size_t count = measure(&options, samples);
    double busy = (double)clock() / CLOCKS_PER_SEC / (clock_seconds() - start);
    if (count >= LEAST_RUNS)
        fit(samples, count, options.growth ? REFIT_GROWTH : REFIT_TIME);
    if (!options.growth && busy < 0.9)
        fprintf(
            stderr,
            "Warning: the runs had a core only %.0f%% of the time. Other load distorts the fit.\n",
            100 * busy);
    for (size_t i = 0; i < count; i++)
        refit_sample_release(&samples[i]);
    if (count < LEAST_RUNS)
        return error_set(error, STATUS_INCOMPLETE,
                         "only %zu runs finished, and a fit needs %d; change --runs or --longest",
                         count, LEAST_RUNS);
    return true;
}
