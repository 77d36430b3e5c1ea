#include "engine/perfmodel/pilot.h"

#include "engine/core/state.h"
#include "engine/perfmodel/pilot_levels.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* Building a graph begins with a propagation, so one pilot serves for both. This much of that part
 * is left without the writing of the tape. */
#define UNTAPED_SHARE 0.88

/* With a smaller share of the most rows, wider terms would not make a new peak. */
#define NEAR_PEAK 0.7

enum {
    ROWS_AN_OFFER = 160,
    SAMPLED_ROWS = 2048, /* of a partition */
};

double workload_work(const double *counts)
{
    return counts[COUNT_OFFERS] + counts[COUNT_ROW_STEPS] / ROWS_AN_OFFER +
           counts[COUNT_STEPS] * STEP_WORK;
}

double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct watch {
    struct core *core;
    struct pilot *pilot;
    double last_gate_seconds;
};

static void raise_to(double *most, double value)
{
    *most = fmax(*most, value);
}

static void watch_step(struct watch *watch, const struct circuit_gate *gate)
{
    const struct core *core = watch->core;
    struct workload *work = &watch->pilot->work;
    double rows = 0;
    double offers = -work->counts[COUNT_OFFERS];
    for (uint32_t local = 0; local < core->world.partitions; local++) {
        rows += operator_term_table(&core->share, local)->count;
        offers += (double)operator_term_table(&core->share, local)->offered;
    }
    work->counts[COUNT_STEPS]++;
    work->counts[COUNT_TURNS] += step_kind_of(gate) == STEP_ROTATE;
    work->counts[COUNT_ROW_STEPS] += rows;
    work->counts[COUNT_OFFERS] += offers;
    raise_to(&work->counts[COUNT_MOST_ROWS], rows);
    if (rows >= NEAR_PEAK * work->counts[COUNT_MOST_ROWS])
        work->counts[COUNT_PEAK_SITES] = core->share.site_map.count;
    raise_to(&work->counts[COUNT_MOST_OFFERS], offers);
    profile_add(&work->rows, rows);
    profile_add(&work->offers, offers);
}

static bool watch_gate(const struct core_progress *progress, void *context)
{
    struct watch *watch = context;
    struct core *core = watch->core;
    struct pilot *pilot = watch->pilot;
    struct mem_tracker *tracker = &core->world.tracker;
    const struct term_table *first = operator_term_table(&core->share, 0);
    if ((double)first->steps > pilot->work.counts[COUNT_STEPS])
        watch_step(watch, &core->problem->gates[progress->gate_count - progress->gates_done]);
    raise_to(&pilot->term_table_bytes, (double)tracker->terms.live);
    pilot->scratch_bytes = (double)tracker->scratch.live;
    pilot->columns = first->column_count;
    if (progress->gates_done == progress->gate_count)
        watch->last_gate_seconds = thread_seconds();
    return workload_work(pilot->work.counts) <= pilot->order.most_work;
}

static bool count_graph(const struct graph *graph, struct pilot *pilot, struct error *error)
{
    struct graph_counts census = graph_count(graph);
    double *counts = pilot->work.counts;
    uint32_t size = graph->world->size;
    size_t layers = graph_shard(graph, 0)->layer_count;
    counts[COUNT_ENDPOINTS] = (double)census.endpoints;
    counts[COUNT_SCALINGS] = (double)census.scalings;
    counts[COUNT_NODES] = (double)census.nodes;
    counts[COUNT_PAYLOAD_BYTES] = (double)census.payload_bytes;
    counts[COUNT_LAYERS] = (double)layers;
    pilot->occupied_slots = (double)census.occupied_slots;
    struct slot *slots = calloc(size, sizeof *slots);
    if (!slots)
        return error_no_memory(error);
    for (size_t layer = 0; layer < layers; layer++) {
        double endpoints = 0;
        for (uint32_t local = 0; local < size; local++) {
            uint32_t count = graph->layout->read(
                graph_shard(graph, local), graph_core(graph, local, layer), layer, size, slots);
            for (uint32_t i = 0; i < count; i++)
                endpoints += slots[i].count;
        }
        profile_add(&pilot->work.endpoints, endpoints);
        raise_to(&counts[COUNT_MOST_ENDPOINTS], endpoints);
    }
    free(slots);
    return true;
}

static double find_crowding(const struct core *core)
{
    int limit = core->problem->truncation.max_weight;
    uint32_t roomy = (uint32_t)fmax(limit - 2 * weight_step_of(core->problem), 0);
    double seen = 0;
    double crowded = 0;
    for (uint32_t local = 0; limit != NO_MAX_WEIGHT && local < core->world.partitions; local++) {
        const struct term_table *term_table = operator_term_table(&core->share, local);
        for (size_t row = 0; row < term_table->count; row += term_table->count / SAMPLED_ROWS + 1) {
            seen++;
            crowded += !term_is_within(term_table->format,
                                       term_table_row(term_table, term_table->format, row), roomy);
        }
    }
    return crowded / fmax(seen, 1);
}

static double find_refusals(const struct core *core, double offers)
{
    double refused = 0;
    for (uint32_t local = 0; local < core->world.partitions; local++)
        refused += (double)operator_term_table(&core->share, local)->too_heavy;
    return refused / fmax(refused + offers, 1);
}

static bool evolve(struct watch *watch, bool with_graph, struct error *error)
{
    struct core *core = watch->core;
    struct pilot *pilot = watch->pilot;
    double value = 0;
    double start = watch->last_gate_seconds = thread_seconds();
    if (!(with_graph ? core_build_graph(core, error) : core_propagate(core, &value, error)))
        return false;
    double seconds = thread_seconds() - start;
    pilot->seconds[CORE_BUILD_GRAPH] = with_graph ? seconds : 0;
    pilot->seconds[CORE_PROPAGATE] =
        with_graph ? UNTAPED_SHARE * (watch->last_gate_seconds - start) : seconds;
    pilot->operator_bytes = (double)core->world.tracker.terms.live;
    raise_to(&pilot->term_table_bytes, pilot->operator_bytes);
    pilot->work.counts[COUNT_TERMS] = (double)operator_count(&core->share);
    raise_to(&pilot->work.counts[COUNT_MOST_ROWS], pilot->work.counts[COUNT_TERMS]);
    pilot->refusals = find_refusals(core, pilot->work.counts[COUNT_OFFERS]);
    pilot->crowding = find_crowding(core);
    pilot->work.counts[COUNT_SITES] = core->share.site_map.count;
    pilot->work.last_words = (double)site_map_words(core->share.site_map.count);
    pilot->work.peak_words = (double)site_map_words((uint32_t)pilot->work.counts[COUNT_PEAK_SITES]);
    return !with_graph || count_graph(&core->graph, pilot, error);
}

static bool replay(struct watch *watch, enum core_operation operation, struct error *error)
{
    struct core *core = watch->core;
    const struct problem *problem = core->problem;
    double *gradient = calloc(problem->parameter_count + 1, sizeof *gradient);
    if (!gradient)
        return error_no_memory(error);
    double start = thread_seconds();
    bool ok = operation == CORE_ENERGY
                  ? core_energy(core, problem->parameters, NULL, error)
                  : core_gradient(core, problem->parameters, NULL, gradient, error);
    watch->pilot->seconds[operation] = thread_seconds() - start;
    watch->pilot->peak_bytes[operation] = (double)core->costs[operation].peak_bytes;
    free(gradient);
    return ok;
}

bool pilot_run(const struct problem *problem, const struct task *task, struct pilot_spec order,
               struct pilot *pilot, struct error *error)
{
    double start = thread_seconds();
    *pilot = (struct pilot){.order = order};
    struct problem harsher = *problem;
    harsher.truncation = order.limits;
    struct watch watch = {.pilot = pilot};
    const struct core_options options = {
        .partitions = order.partitions,
        .threads = 1,
        .layout = layout_sparse.name,
        .routing = order.routing,
        .no_prune = task->no_prune,
        .portable = task->portable,
        .memory_limit = order.most_bytes,
        .progress = watch_gate,
        .context = &watch,
    };
    watch.core = core_create(&harsher, &options, MPI_COMM_NULL, error);
    bool ok = watch.core && evolve(&watch, task->operations[CORE_BUILD_GRAPH], error);
    for (enum core_operation operation = CORE_ENERGY; operation < CORE_OPERATION_COUNT; operation++)
        ok = ok && (!task->operations[operation] || replay(&watch, operation, error));
    core_destroy(watch.core);
    pilot->spent_seconds = thread_seconds() - start;
    return ok;
}
