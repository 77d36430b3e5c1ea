#include "engine/perfmodel/admission.h"

#include "engine/core/state.h"
#include "engine/perfmodel/search.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/memory_limit.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>

/* The share of a node's limit that ranks may allocate. MPI's buffers and the heap's gaps need the
 * rest. */
#define USABLE_SHARE 0.95

#define PILOT_SHARE 0.08
#define PILOT_SECONDS 10.0

/* The least min_coeff that a refusal advises, relative to the largest coefficient. */
#define LEAST_ADVISED 1e-12

/* The max_terms that a refusal advises, relative to the terms that did not fit. One gate can double
 * the operator, and later gates can widen its rows. */
#define ADVISED_TERM_SHARE 0.25

struct budget budget_find(MPI_Comm communicator, int64_t limit)
{
    struct memory_limit found = limit ? (struct memory_limit){0} : memory_limit_find("");
    int ranks = 1;
    int on_node = 1;
    if (communicator != MPI_COMM_NULL)
        MPI_Comm_size(communicator, &ranks);
    if (ranks > 1) {
        MPI_Comm node;
        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Comm_size(node, &on_node);
        MPI_Comm_free(&node);
    }
    double least[] = {INFINITY, -on_node};
    if (found.bytes)
        least[0] =
            fmax(USABLE_SHARE * (double)found.bytes / on_node - (double)memory_resident(), 1);
    if (ranks > 1)
        MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_DOUBLE, MPI_MIN, communicator);
    uint32_t nodes = (uint32_t)ceil(ranks / -least[1]);
    if (limit || isinf(least[0]))
        return (struct budget){limit, NULL, nodes};
    return (struct budget){(int64_t)least[0], found.source ? found.source : "another node", nodes};
}

struct admission {
    const struct problem *problem;
    struct task task;
    struct budget budget;
    struct geometry geometry;
};

static struct admission admission_of(const struct core *core, struct task task,
                                     struct budget budget)
{
    const struct world *world = &core->world;
    struct geometry geometry = {budget.nodes,
                                world->ranks,
                                world->pool.threads,
                                world->partitions,
                                core->share.routing.kind,
                                core->graph.layout};
    return (struct admission){core->problem, task, budget, geometry};
}

static double need_of(const struct admission *run, const struct pilot_series *series,
                      enum bound bound)
{
    return memory_model_predict(series, bound, &run->geometry, -1).most_bytes;
}

/* Early predictions are rough, so the pilots stop only if the run fits twice over. */
static bool fits_easily(const struct pilot_series *series, void *context)
{
    const struct admission *run = context;
    return need_of(run, series, BOUND_HIGH) < (double)run->budget.bytes / 2;
}

/* Returns NULL if too few pilots fit. */
static struct pilot_series *run_pilots(struct admission *run, bool stop_early)
{
    const struct pilot_series_options options = {
        .task = run->task,
        .share = PILOT_SHARE,
        .least_work = stop_early ? 0 : PILOT_SERIES_CHEAP_WORK,
        .most_seconds = PILOT_SECONDS,
        .most_bytes = run->budget.bytes,
        .max_weight = NO_MAX_WEIGHT,
        .enough = stop_early ? fits_easily : NULL,
        .context = run,
    };
    struct error ignored;
    return pilot_series_create(run->problem, &options, &ignored);
}

static void put_fit(struct buffer *text, const struct admission *run,
                    const struct pilot_series *series, double known_need)
{
    struct geometry fit = run->geometry;
    /* If the run needed more than predicted, assume the same error for other geometries. */
    double trust = fmin(need_of(run, series, BOUND_LIKELY) / known_need, 1);
    if (!search_find_fit(series, trust * (double)run->budget.bytes, &fit)) {
        buffer_puts(text, "; no geometry would surely fit that, so allow more or truncate harder");
        return;
    }
    buffer_printf(text, "; it would fit %u rank%s", fit.ranks, text_plural(fit.ranks));
    if (run->budget.source)
        buffer_printf(text, " on %u such node%s", fit.nodes, text_plural(fit.nodes));
    buffer_printf(text, " with --partitions %u --routing %s", fit.partitions,
                  geometry_routing_name(&fit));
    if (run->task.operations[CORE_BUILD_GRAPH])
        buffer_printf(text, " --layout %s", fit.layout->name);
}

/* The high end of the need at another min_coeff above the problem's own. Within
 * the pilots' range, it is the need of the nearest pilot that kept more terms. */
static double need_at(const struct admission *run, const struct pilot_series *series,
                      double min_coeff)
{
    struct pilot_series *other = malloc(sizeof *other);
    if (!other)
        return INFINITY;
    *other = *series;
    while (other->pilot_count > 1 &&
           pilot_series_last(other)[-1].spec.limits.min_coeff <= min_coeff)
        other->pilot_count--;
    struct truncation limits = pilot_series_last(other)->spec.limits;
    if (limits.min_coeff <= min_coeff) {
        for (size_t i = 0; i < BOUND_COUNT; i++)
            other->workloads[i] = pilot_series_last(other)->work;
    } else {
        limits.min_coeff = min_coeff;
        pilot_series_extrapolate(series, limits, other->workloads);
    }
    double need = need_of(run, other, BOUND_HIGH);
    free(other);
    return need;
}

/* The least of 1, 2 and 5 times a power of ten that is above the series' min_coeff and fits. */
static double least_min_coeff(const struct admission *run, const struct pilot_series *series,
                              double budget, double largest)
{
    static const int digits[] = {1, 2, 5};
    double own = series->problem->truncation.min_coeff;
    for (int power = (int)floor(log10(own)); pow(10, power) < largest; power++) {
        for (size_t i = 0; i < ARRAY_COUNT(digits); i++) {
            double min_coeff = digits[i] * pow(10, power);
            if (min_coeff > 1.01 * own && min_coeff < largest &&
                need_at(run, series, min_coeff) <= budget)
                return min_coeff;
        }
    }
    return 0;
}

/* A min_coeff at which the run should fit, or 0 if none is known. `series` may be NULL. If the
 * problem has no min_coeff, its pilots did not vary one, so others are run. */
static double fitting_min_coeff(const struct admission *run, const struct pilot_series *series,
                                double known_need)
{
    double largest = 0;
    for (size_t i = 0; i < run->problem->observable_count; i++)
        largest = fmax(largest, fabs(run->problem->observable[i].coeff));
    double budget = (double)run->budget.bytes;
    if (series && !series->by_weight)
        return least_min_coeff(
            run, series, budget * fmin(need_of(run, series, BOUND_HIGH) / known_need, 1), largest);
    if (run->problem->truncation.min_coeff > 0 || largest * LEAST_ADVISED == 0)
        return 0;
    struct problem truncated = *run->problem;
    truncated.truncation.min_coeff = largest * LEAST_ADVISED;
    struct admission trial = *run;
    trial.problem = &truncated;
    SCOPED_FREE struct pilot_series *own = run_pilots(&trial, false);
    return own ? least_min_coeff(&trial, own, budget, largest) : 0;
}

/* `wanted` is the total at which a rank was refused memory, or 0 before the run. `series` may be
 * NULL only if `wanted` is not 0. */
static void refuse(const struct admission *run, const struct pilot_series *series, double wanted,
                   const char *advice, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    struct budget budget = run->budget;
    double likely = series ? need_of(run, series, BOUND_LIKELY) : 0;
    buffer_puts(&text, wanted > 0 ? "out of memory: " : "the run would not fit: ");
    if (likely > wanted)
        buffer_printf(&text, "a rank needs about %s (%s to %s)", number_format_bytes(likely).text,
                      number_format_bytes(fmax(need_of(run, series, BOUND_LOW), wanted)).text,
                      number_format_bytes(need_of(run, series, BOUND_HIGH)).text);
    else
        buffer_printf(&text, "a rank needs at least %s", number_format_bytes(wanted).text);
    buffer_printf(&text, " and its budget is %s", number_format_bytes((double)budget.bytes).text);
    if (budget.source)
        buffer_printf(&text, ", its share of the limit that %s sets", budget.source);
    if (series)
        put_fit(&text, run, series, fmax(wanted, 1));
    else
        buffer_puts(&text, "; that is too little for an estimate, so ask 'evenarm-engine plan' "
                           "for a geometry that would fit");
    double min_coeff = fitting_min_coeff(run, series, fmax(wanted, 1));
    buffer_puts(&text, ". ");
    if (min_coeff > 0)
        buffer_printf(&text, "--min-coeff %g should fit as it is, and ", min_coeff);
    buffer_puts(&text, "--max-terms N finds a min_coeff that keeps N terms");
    if (run->task.operations[CORE_BUILD_GRAPH] && run->task.checkpoints != CORE_AUTO_CHECKPOINTS)
        buffer_puts(&text, ". --checkpoints auto needs no whole graph");
    buffer_puts(&text, advice);
    error_format(error, STATUS_INCOMPLETE, "%s", buffer_text(&text));
}

bool admission_check(struct core *core, struct task task, struct budget budget, struct error *error)
{
    /* Without truncation the pilots would grow until they cost as much as the run. */
    struct truncation limits = core->problem->truncation;
    if (budget.bytes == 0 || (limits.max_weight < 0 && limits.min_coeff <= 0))
        return true;
    /* build_graph then measures what it needs, and refuses with an exact figure. */
    if (task.checkpoints == CORE_AUTO_CHECKPOINTS && !task.operations[CORE_PROPAGATE])
        return true;
    if (task.checkpoints == CORE_AUTO_CHECKPOINTS)
        task = (struct task){
            .operations[CORE_PROPAGATE] = true, .portable = task.portable, .method = task.method};
    struct admission run = admission_of(core, task, budget);
    SCOPED_FREE struct pilot_series *series = core->world.rank == 0 ? run_pilots(&run, true) : NULL;
    bool admitted = !series || need_of(&run, series, BOUND_LOW) <= (double)budget.bytes;
    if (!admitted)
        refuse(&run, series, 0, ". To try anyway, add --no-admission", error);
    return world_agree(&core->world, admitted, error);
}

bool admission_check_planned(const struct pilot_series *series, const struct geometry *geometry,
                             int64_t limit, struct error *error)
{
    struct admission run = {series->problem, series->options.task, {.bytes = limit}, *geometry};
    if (need_of(&run, series, BOUND_LOW) <= (double)limit)
        return true;
    refuse(&run, series, 0, "", error);
    return false;
}

/* Collective. The total at which a rank exceeded its budget, or 0. If one did, this makes room for
 * pilots by releasing the operator and the graph. */
static double release_if_exceeded(struct core *core)
{
    const struct mem_tracker *tracker = &core->world.tracker;
    double wanted =
        world_max(&core->world, tracker->refusal == REFUSED_BY_LIMIT ? (double)tracker->wanted : 0);
    if (wanted > 0) {
        operator_release(&core->share);
        core_release_graph(core);
    }
    return wanted;
}

void admission_explain(struct core *core, struct task task, struct budget budget,
                       struct error *error)
{
    double wanted = release_if_exceeded(core);
    if (wanted == 0 || core->world.rank != 0)
        return;
    struct admission run = admission_of(core, task, budget);
    SCOPED_FREE struct pilot_series *series = run_pilots(&run, false);
    refuse(&run, series, wanted, "", error);
}

/* Pilots keep small terms, so their answer also holds under drop_small. */
static double min_coeff_after_failure(const struct core *core, double wanted)
{
    const struct core_options *options = &core->options;
    struct task task = {.no_prune = options->no_prune,
                        .portable = options->portable,
                        .keeps_operator = true,
                        .checkpoints = options->checkpoints,
                        .memory_limit = options->memory_limit};
    task.method = options->method ? options->method : "auto";
    task.operations[core->running] = true;
    task.operations[CORE_BUILD_GRAPH] = core->running != CORE_PROPAGATE;
    struct admission run =
        admission_of(core, task, (struct budget){.bytes = options->memory_limit, .nodes = 1});
    struct problem single = *core->problem;
    struct observable_term one = {.coeff = 1};
    if (core->running == CORE_PROPAGATE && core->term_at_failure) {
        one.term = *core->term_at_failure;
        single.observable = &one;
        single.observable_count = 1;
        run.problem = &single;
    }
    SCOPED_FREE struct pilot_series *series =
        run.problem->truncation.min_coeff > 0 ? run_pilots(&run, false) : NULL;
    return fitting_min_coeff(&run, series, wanted);
}

/* Collective. A budget of terms that should fit, to one digit, or 0. None limits a graph's size. */
static double max_terms_after_failure(const struct core *core)
{
    double terms = (double)core->terms_at_failure;
    world_sum_reals(&core->world, &terms, 1);
    terms *= ADVISED_TERM_SHARE;
    if (core->running != CORE_PROPAGATE || terms < 1)
        return 0;
    double unit = pow(10, floor(log10(terms)));
    return unit * floor(terms / unit);
}

void admission_add_limit(struct core *core, struct error *error)
{
    double wanted = release_if_exceeded(core);
    if (wanted == 0)
        return;
    const struct error cause = *error;
    if (core->options.max_terms) {
        double max_terms = max_terms_after_failure(core);
        if (max_terms > 0)
            error_format(error, cause.status, "%s. A max_terms of %.0f should fit", cause.message,
                         max_terms);
        return;
    }
    double min_coeff =
        world_max(&core->world, core->world.rank == 0 ? min_coeff_after_failure(core, wanted) : 0);
    if (min_coeff > 0)
        error_format(error, cause.status, "%s. A min_coeff of %g should fit", cause.message,
                     min_coeff);
}
