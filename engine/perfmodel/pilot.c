#include "engine/perfmodel/pilot.h"

#include "engine/core/state.h"
#include "schemas/util/number.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* Below this share of the most rows, wider terms would not make a new peak of memory. */
#define NEAR_PEAK 0.7

enum {
    SAMPLED_ROWS = 2048, /* of a partition, to measure the crowding */
    SAMPLE_STRIDE = 4,   /* in packed terms, for the same purpose */
};

struct running_pilot {
    struct problem truncated;
    struct core *core;
    struct pilot *pilot;
    double (*clock)(void);
    double last_gate_seconds;
    bool counts_work; /* a run in blocks is the pilot's only one, so its counts are the workload */
};

double pilot_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void raise_to(double *most, double value)
{
    *most = fmax(*most, value);
}

static void count_step(const struct core *core, const struct circuit_gate *gate,
                       struct workload *work)
{
    double rows = 0;
    double offers = -work->counts[COUNT_OFFERS];
    for (uint32_t local = 0; local < core->world.partitions; local++) {
        rows += operator_term_table(&core->share, local)->count;
        offers += (double)operator_term_table(&core->share, local)->offered;
    }
    work->counts[COUNT_STEPS]++;
    work->counts[COUNT_ROTATIONS] += gate_layer_count(gate);
    work->counts[COUNT_ROW_STEPS] += rows;
    work->counts[COUNT_OFFERS] += offers;
    raise_to(&work->counts[COUNT_MOST_ROWS], rows);
    if (rows >= NEAR_PEAK * work->counts[COUNT_MOST_ROWS])
        work->counts[COUNT_PEAK_SITES] = core->share.site_map.count;
    raise_to(&work->counts[COUNT_MOST_OFFERS], offers);
    profile_add(&work->rows, rows);
    profile_add(&work->offers, offers);
}

/* The core's progress callback. Returns false to stop the pilot. */
static bool after_gate(const struct core_progress *progress, void *context)
{
    struct running_pilot *running = context;
    const struct core *core = running->core;
    struct pilot *pilot = running->pilot;
    const struct term_table *first = operator_term_table(&core->share, 0);
    if ((double)first->steps > pilot->work.counts[COUNT_STEPS])
        count_step(core, &core->problem->gates[progress->gate_count - progress->gates_done],
                   &pilot->work);
    double tables = (double)core->world.tracker.terms.live;
    raise_to(&pilot->term_table_bytes, tables);
    pilot->scratch_bytes = (double)core->world.tracker.scratch.live;
    if (tables + pilot->scratch_bytes > pilot->fullest_table_bytes + pilot->fullest_scratch_bytes) {
        pilot->fullest_table_bytes = tables;
        pilot->fullest_scratch_bytes = pilot->scratch_bytes;
    }
    pilot->columns = first->column_count;
    if (progress->gates_done == progress->gate_count)
        running->last_gate_seconds = running->clock();
    return work_in_cache(&coefficients_shipped, &pilot->work) <= pilot->spec.most_work;
}

/* Counts the gates of a window as if each had an equal part of its offers. */
static void count_window(const struct operator_share *share, struct workload *work)
{
    double steps = (double)share->packed.steps - work->counts[COUNT_STEPS];
    double offers = (double)share->packed.offered - work->counts[COUNT_OFFERS];
    double rows = (double)operator_count(share);
    work->counts[COUNT_STEPS] += steps;
    work->counts[COUNT_ROTATIONS] += steps;
    work->counts[COUNT_ROW_STEPS] += steps * rows;
    work->counts[COUNT_OFFERS] += offers;
    raise_to(&work->counts[COUNT_MOST_ROWS], rows);
    if (rows >= NEAR_PEAK * work->counts[COUNT_MOST_ROWS])
        work->counts[COUNT_PEAK_SITES] = share->site_map.count;
    for (size_t i = 0; i < (size_t)steps; i++) {
        raise_to(&work->counts[COUNT_MOST_OFFERS], offers / steps);
        profile_add(&work->rows, rows);
        profile_add(&work->offers, offers / steps);
    }
}

/* The progress callback of a core that propagates in blocks. */
static bool after_window(const struct core_progress *progress, void *context)
{
    const struct running_pilot *running = context;
    const struct core *core = running->core;
    const struct packed_terms *packed = &core->share.packed;
    struct pilot *pilot = running->pilot;
    double largest = 0;
    for (uint32_t i = 0; progress->gates_done < progress->gate_count && i < packed->bucket_count;
         i++)
        raise_to(&largest, (double)packed_bucket(packed, i)->terms);
    pilot->blocks.windows++;
    pilot->blocks.most_terms = (double)packed->most_terms;
    pilot->blocks.moved_terms += (double)progress->terms;
    pilot->blocks.largest_terms += largest;
    raise_to(&pilot->blocks.scratch_bytes, (double)core->world.tracker.scratch.live);
    if (!running->counts_work)
        return true;
    count_window(&core->share, &pilot->work);
    pilot->term_table_bytes = (double)core->world.tracker.terms.live;
    return work_in_cache(&coefficients_shipped, &pilot->work) <= pilot->spec.most_work;
}

static void sample_packed(const struct operator_share *share, uint32_t light, double *sampled,
                          double *heavy)
{
    const struct packed_terms *packed = &share->packed;
    uint64_t row[PROBLEM_MAX_SITES / 32];
    for (uint32_t i = 0; i < packed->bucket_count; i++) {
        for (const struct chunk *chunk = packed_bucket(packed, i)->first; chunk;
             chunk = chunk->next) {
            for (size_t at = 0; at < chunk->count; at += SAMPLE_STRIDE) {
                term_unpack(packed->packing, chunk->terms + at * packed->packing.bytes, row);
                *sampled += 1;
                *heavy += !term_is_within(share->format, row, light);
            }
        }
    }
}

static void count_operator(const struct core *core, struct pilot *pilot)
{
    double *counts = pilot->work.counts;
    raise_to(&pilot->term_table_bytes, (double)core->world.tracker.terms.live);
    counts[COUNT_TERMS] = (double)operator_count(&core->share);
    raise_to(&counts[COUNT_MOST_ROWS], counts[COUNT_TERMS]);
    counts[COUNT_SITES] = core->share.site_map.count;

    int limit = core->problem->truncation.max_weight;
    uint32_t light = (uint32_t)fmax(limit - 2 * pilot_weight_step(core->problem), 0);
    double refused = (double)core->share.packed.too_heavy;
    double sampled = 0;
    double heavy = 0;
    for (uint32_t local = 0; limit != NO_MAX_WEIGHT && local < core->world.partitions; local++) {
        const struct term_table *table = operator_term_table(&core->share, local);
        refused += (double)table->too_heavy;
        for (size_t row = 0; row < table->count; row += table->count / SAMPLED_ROWS + 1) {
            sampled++;
            heavy +=
                !term_is_within(table->format, term_table_row(table, table->format, row), light);
        }
    }
    if (limit != NO_MAX_WEIGHT)
        sample_packed(&core->share, light, &sampled, &heavy);
    pilot->refusals = refused / fmax(refused + counts[COUNT_OFFERS], 1);
    pilot->crowding = heavy / fmax(sampled, 1);
}

static bool count_graph(const struct graph *graph, struct pilot *pilot, struct error *error)
{
    struct graph_counts totals = graph_count(graph);
    double *counts = pilot->work.counts;
    uint32_t size = graph->world->size;
    size_t layers = graph_shard(graph, 0)->layer_count;
    counts[COUNT_ENDPOINTS] = (double)totals.endpoints;
    counts[COUNT_SCALINGS] = (double)totals.scalings;
    counts[COUNT_NODES] = (double)totals.nodes;
    counts[COUNT_MIDDLE_NODES] = (double)totals.middle_nodes;
    counts[COUNT_PAYLOAD_BYTES] = (double)totals.payload_bytes;
    counts[COUNT_LAYERS] = (double)layers;
    pilot->occupied_slots = (double)totals.occupied_slots;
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

static bool evolve(struct running_pilot *running, bool with_graph, struct error *error)
{
    struct core *core = running->core;
    struct pilot *pilot = running->pilot;
    double value = 0;
    double start = running->last_gate_seconds = running->clock();
    if (!(with_graph ? core_build_graph(core, error) : core_propagate(core, &value, error)))
        return false;
    pilot->seconds[with_graph ? CORE_BUILD_GRAPH : CORE_PROPAGATE] = running->clock() - start;
    count_operator(core, pilot);
    if (with_graph) {
        pilot->seconds[CORE_PROPAGATE] = running->last_gate_seconds - start;
        return count_graph(&core->graph, pilot, error);
    }
    return true;
}

static bool replay(struct running_pilot *running, enum core_operation operation,
                   struct error *error)
{
    struct core *core = running->core;
    const struct problem *problem = core->problem;
    double *gradient = calloc(problem->parameter_count + 1, sizeof *gradient);
    if (!gradient)
        return error_no_memory(error);
    double start = running->clock();
    bool ok = operation == CORE_ENERGY
                  ? core_energy(core, problem->parameters, NULL, error)
                  : core_gradient(core, problem->parameters, NULL, gradient, error);
    running->pilot->seconds[operation] = running->clock() - start;
    running->pilot->peak_bytes[operation] = (double)core->costs[operation].peak_bytes;
    free(gradient);
    return ok;
}

static struct core *create_core(struct running_pilot *running, const struct problem *problem,
                                struct task task, bool in_blocks, struct error *error)
{
    const struct pilot_spec *spec = &running->pilot->spec;
    running->truncated = *problem;
    running->truncated.truncation = spec->limits;
    const struct core_options options = {
        .partitions = spec->geometry.partitions,
        .threads = spec->geometry.threads,
        .layout = spec->geometry.layout->name,
        .routing = geometry_routing_name(&spec->geometry),
        .method = in_blocks ? "blocks" : "gates",
        .no_prune = task.no_prune,
        .floor_below = core_angle_floor(problem, false).below, /* raises the run's angles only */
        .portable = task.portable,
        .memory_limit = spec->most_bytes,
        .progress = in_blocks ? after_window : after_gate,
        .context = running,
    };
    return running->core = core_create(&running->truncated, &options, MPI_COMM_NULL, error);
}

static struct running_pilot begin(struct pilot *pilot)
{
    bool threaded = pilot->spec.geometry.threads > 1;
    return (struct running_pilot){.pilot = pilot,
                                  .clock = threaded ? clock_seconds : pilot_thread_seconds};
}

static bool run_by_gates(const struct problem *problem, struct task task, struct pilot *pilot,
                         struct error *error)
{
    struct running_pilot running = begin(pilot);
    double start = running.clock();
    bool ok = create_core(&running, problem, task, false, error) &&
              evolve(&running, task.operations[CORE_BUILD_GRAPH], error);
    for (enum core_operation i = CORE_ENERGY; ok && i < CORE_OPERATION_COUNT; i++)
        if (task.operations[i])
            ok = replay(&running, i, error);
    core_destroy(running.core);
    pilot->spent_seconds += running.clock() - start;
    return ok;
}

bool pilot_run_in_blocks(const struct problem *problem, struct task task, struct pilot *pilot,
                         struct error *error)
{
    struct running_pilot running = begin(pilot);
    running.counts_work = task_ends_packed(task);
    double start = running.clock();
    bool ok = create_core(&running, problem, task, true, error);
    double created = running.clock();
    double value = 0;
    ok = ok && core_propagate(running.core, &value, error);
    pilot->blocks.seconds = running.clock() - created;
    pilot->blocks.finished = ok;
    if (ok && running.counts_work)
        count_operator(running.core, pilot);
    core_destroy(running.core);
    pilot->spent_seconds += running.clock() - start;
    return ok;
}

bool pilot_run(const struct problem *problem, struct task task, struct pilot_spec spec,
               struct pilot *pilot, struct error *error)
{
    *pilot = (struct pilot){.spec = spec};
    return (task_ends_packed(task) ? pilot_run_in_blocks : run_by_gates)(problem, task, pilot,
                                                                         error);
}
