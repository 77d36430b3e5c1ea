#include "engine/perfmodel/admission.h"

#include "engine/core/state.h"
#include "engine/perfmodel/search.h"
#include "schemas/util/buffer.h"
#include "schemas/util/memory_limit.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>

/* Of a node's limit; the rest is for MPI's buffers and the heap's gaps. */
#define USABLE_SHARE 0.95

#define PILOT_SHARE 0.08
#define PILOT_SECONDS 10.0

struct budget budget_find(MPI_Comm communicator, int64_t limit)
{
    struct memory_limit found = limit ? (struct memory_limit){0} : memory_limit_find("");
    int ranks = 1;
    int neighbours = 1;
    if (communicator != MPI_COMM_NULL)
        MPI_Comm_size(communicator, &ranks);
    if (ranks > 1) {
        MPI_Comm node;
        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Comm_size(node, &neighbours);
        MPI_Comm_free(&node);
    }
    double least[] = {INFINITY, -neighbours};
    if (found.bytes)
        least[0] =
            fmax(USABLE_SHARE * (double)found.bytes / neighbours - (double)memory_resident(), 1);
    if (ranks > 1)
        MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_DOUBLE, MPI_MIN, communicator);
    uint32_t nodes = (uint32_t)ceil(ranks / -least[1]);
    if (limit || isinf(least[0]))
        return (struct budget){limit, NULL, nodes};
    return (struct budget){(int64_t)least[0], found.source ? found.source : "another node", nodes};
}

struct question {
    const struct problem *problem;
    struct task task;
    struct budget budget;
    struct geometry geometry;
};

static struct question question_of(const struct core *core, struct task task, struct budget budget)
{
    const struct world *world = &core->world;
    struct geometry geometry = {budget.nodes,
                                world->ranks,
                                world->pool.threads,
                                world->partitions,
                                core->share.routing.kind,
                                core->graph.layout};
    return (struct question){core->problem, task, budget, geometry};
}

static double need_of(const struct question *question, const struct pilot_series *series,
                      enum bound which_bound)
{
    return memory_model_predict(series, which_bound, &question->geometry, -1).most_bytes;
}

/* Early estimates are rough, so only a wide margin settles it. */
static bool is_plainly_small(const struct pilot_series *series, void *context)
{
    const struct question *question = context;
    return need_of(question, series, BOUND_HIGH) < (double)question->budget.bytes / 2;
}

/* NULL if no estimate can be had. */
static struct pilot_series *run_pilots(struct question *question, bool until_plain)
{
    const struct pilot_series_options options = {
        .task = question->task,
        .share = PILOT_SHARE,
        .least_work = until_plain ? 0 : PILOT_SERIES_CHEAP_WORK,
        .most_seconds = PILOT_SECONDS,
        .most_bytes = question->budget.bytes,
        .max_weight = NO_MAX_WEIGHT,
        .enough = until_plain ? is_plainly_small : NULL,
        .context = question,
    };
    struct error ignored;
    return pilot_series_create(question->problem, &options, &ignored);
}

static void put_fit(struct buffer *text, const struct question *question,
                    const struct pilot_series *series, double too_little)
{
    struct geometry fit = question->geometry;
    /* Where the run has shown the estimate to be too low, it is as low for other geometries. */
    double trust = fmin(need_of(question, series, BOUND_LIKELY) / too_little, 1);
    if (!search_find_fit(series, trust * (double)question->budget.bytes, &fit)) {
        buffer_puts(text, "; no geometry would surely fit that, so allow more or truncate harder");
        return;
    }
    buffer_printf(text, "; it would fit %u rank%s", fit.ranks, text_plural(fit.ranks));
    if (question->budget.source)
        buffer_printf(text, " on %u such node%s", fit.nodes, text_plural(fit.nodes));
    buffer_printf(text, " with --partitions %u --routing %s", fit.partitions,
                  geometry_routing_name(&fit));
    if (question->task.operations[CORE_BUILD_GRAPH])
        buffer_printf(text, " --layout %s", fit.layout->name);
}

/* `wanted` is what a rank was refused, or 0 before the run. `survey` may then not be NULL. */
static void refuse(const struct question *question, const struct pilot_series *series,
                   double wanted, const char *advice, struct error *error)
{
    struct buffer text = {0};
    struct budget budget = question->budget;
    double likely = series ? need_of(question, series, BOUND_LIKELY) : 0;
    buffer_puts(&text, wanted > 0 ? "out of memory: " : "the run would not fit: ");
    if (likely > wanted)
        buffer_printf(&text, "a rank needs about %s (%s to %s)", number_format_bytes(likely).text,
                      number_format_bytes(fmax(need_of(question, series, BOUND_LOW), wanted)).text,
                      number_format_bytes(need_of(question, series, BOUND_HIGH)).text);
    else
        buffer_printf(&text, "a rank needs at least %s", number_format_bytes(wanted).text);
    buffer_printf(&text, " and its budget is %s", number_format_bytes((double)budget.bytes).text);
    if (budget.source)
        buffer_printf(&text, ", its share of the limit that %s sets", budget.source);
    if (series)
        put_fit(&text, question, series, fmax(wanted, 1));
    else
        buffer_puts(&text, "; that is too little for an estimate, so ask 'evenarm-engine plan' "
                           "for a geometry that would fit");
    buffer_puts(&text, advice);
    error_format(error, STATUS_INCOMPLETE, "%s", text.failed ? "out of memory" : text.data);
    buffer_release(&text);
}

bool admission_check(struct core *core, struct task task, struct budget budget, struct error *error)
{
    /* Without a limit to extrapolate to, the pilots would climb until they cost as much as the run.
     */
    struct truncation limits = core->problem->truncation;
    if (budget.bytes == 0 || (limits.max_weight < 0 && limits.min_coeff <= 0))
        return true;
    struct question question = question_of(core, task, budget);
    struct pilot_series *series = core->world.rank == 0 ? run_pilots(&question, true) : NULL;
    bool admitted = !series || need_of(&question, series, BOUND_LOW) <= (double)budget.bytes;
    if (!admitted)
        refuse(&question, series, 0, ". To try anyway, add --no-admission", error);
    pilot_series_destroy(series);
    return world_agree(&core->world, admitted, error);
}

bool admission_foresee(const struct pilot_series *series, const struct geometry *geometry,
                       int64_t limit, struct error *error)
{
    struct question question = {series->problem, series->options.task, {.bytes = limit}, *geometry};
    if (need_of(&question, series, BOUND_LOW) <= (double)limit)
        return true;
    refuse(&question, series, 0, "", error);
    return false;
}

void admission_explain(struct core *core, struct task task, struct budget budget,
                       struct error *error)
{
    const struct mem_tracker *tracker = &core->world.tracker;
    double wanted =
        world_max(&core->world, tracker->refusal == REFUSED_BY_LIMIT ? (double)tracker->wanted : 0);
    if (wanted == 0 || core->world.rank != 0)
        return;
    operator_release(&core->share);
    graph_release(&core->graph);
    struct question question = question_of(core, task, budget);
    struct pilot_series *series = run_pilots(&question, false);
    refuse(&question, series, wanted, "", error);
    pilot_series_destroy(series);
}
