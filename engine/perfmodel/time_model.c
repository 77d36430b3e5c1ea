#include "engine/perfmodel/time_model.h"

#include "engine/perfmodel/work_model.h"

#include <math.h>
#include <string.h>

enum {
    PROBE_BYTES = 4 << 20,
    ROWS_TO_SHARE = 16384, /* on a rank with fewer, one thread does a gate alone */
};

/* What each doubling of a rank's threads adds, since partitions move between their caches. A replay
 * does little with a node before another thread takes it. */
#define THREAD_LOSS 0.15
#define REPLAY_THREAD_LOSS 0.7

/* What each doubling of a node's busy cores adds, since they share its memory. */
#define CORE_LOSS 0.07

/* A graph's records grow in steps, and take about 1.5 times as long as the probe; 5 times, in a
 * virtual machine whose host has taken its idle pages back. This is between the two. */
#define RECORDS_OVER_PROBE 2.5

/* A pilot's first replay finds the graph in the caches, and a run's does not. */
#define FIRST_REPLAY 1.1

/* To post a message and its receive, and poll for both. */
#define MESSAGE_SECONDS 1.5e-6

static const double time_doubts[BOUND_COUNT] = {0.6, 1, 1.7};

static bool measure_memory(struct speeds *speeds, struct error *error)
{
    struct mem_tracker tracker;
    struct mem_block block = {0};
    mem_tracker_init(&tracker, 0);
    double start = thread_seconds();
    if (!mem_block_resize(&tracker.scratch, &block, PROBE_BYTES))
        return error_no_memory(error);
    memset(block.data, 1, PROBE_BYTES);
    double written = thread_seconds();
    const volatile uint64_t *words = block.data;
    for (size_t i = 0; i < PROBE_BYTES / sizeof *words; i++)
        (void)words[i];
    speeds->read_seconds = (thread_seconds() - written) / PROBE_BYTES;
    speeds->write_seconds = fmax(written - start, 1e-6) / PROBE_BYTES;
    mem_block_release(&tracker.scratch, &block);
    speeds->spent_seconds += thread_seconds() - start;
    return true;
}

bool speeds_measure(struct speeds *speeds, struct error *error)
{
    const struct pilot *last = pilot_series_last(speeds->series);
    struct geometry geometry = geometry_of_pilot(last);
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        struct work_units units = work_model_predict(&last->work, &geometry, i);
        speeds->work_model_seconds[i] = last->seconds[i] / fmax(units.shared + units.serial, 1);
    }
    /* The two replays share their unit, and the second of a tiny graph is too fast to go by. */
    double *unit = speeds->work_model_seconds;
    unit[CORE_GRADIENT] = fmax(unit[CORE_GRADIENT], sqrt(unit[CORE_GRADIENT] * unit[CORE_ENERGY]));
    unit[CORE_ENERGY] *= FIRST_REPLAY;
    return measure_memory(speeds, error);
}

/* The time of a rank's busiest thread, as a share of the rank's work on an idle node. */
static double thread_share(const struct workload *work, const struct geometry *geometry,
                           enum core_operation operation)
{
    double tasks = fmax(geometry->partitions / (geometry_is_paired(geometry) ? 2.0 : 1.0), 1);
    double threads = fmin(geometry->threads, tasks);
    double ranks = geometry->ranks;
    double alone = core_is_replay(operation)
                       ? profile_share_below(&work->endpoints, THREAD_POOL_WORK_TO_SHARE * ranks)
                       : profile_share_below(&work->rows, ROWS_TO_SHARE * ranks);
    double rounds = ceil(tasks / threads);
    double loss = core_is_replay(operation) ? REPLAY_THREAD_LOSS : THREAD_LOSS;
    double cores = geometry_ranks_per_node(geometry);
    return alone * (1 + CORE_LOSS * log2(cores)) + (1 - alone) * rounds / tasks *
                                                       (1 + loss * log2(threads)) *
                                                       (1 + CORE_LOSS * log2(cores * threads));
}

static double compute_seconds(const struct speeds *speeds, const struct workload *work,
                              const struct geometry *geometry, enum core_operation operation)
{
    struct work_units units = work_model_predict(work, geometry, operation);
    double ranks = geometry->ranks;
    double shared =
        units.shared * thread_share(work, geometry, operation) *
        profile_imbalance(core_is_replay(operation) ? &work->endpoints : &work->offers, ranks);
    return ((shared + units.serial) * speeds->work_model_seconds[operation] +
            units.record_bytes * speeds->write_seconds * RECORDS_OVER_PROBE) /
           ranks;
}

/* What one rank waits for. */
struct prices {
    double collective;
    double message;
    double byte;
};

static struct prices prices_of(const struct network *network, const struct geometry *geometry)
{
    struct network_path near = network->within_node;
    struct network_path far = network->between_nodes;
    double neighbours = geometry_ranks_per_node(geometry);
    double away = (geometry->ranks - neighbours) / (geometry->ranks - 1.0);
    return (struct prices){
        .collective =
            near.latency * ceil(log2(neighbours)) + far.latency * ceil(log2(geometry->nodes)),
        .message = MESSAGE_SECONDS + (1 - away) * near.latency + away * far.latency,
        /* The ranks of a node share its link. */
        .byte = (1 - away) / near.bandwidth + away * neighbours / far.bandwidth,
    };
}

/* Messages from one rank, over the circuit. */
static double count_messages(const struct profile *items, const struct geometry *geometry,
                             double partners)
{
    double ranks = geometry->ranks;
    return profile_occupied(items, ranks * fmin(partners, ranks)) / ranks * (1 - 1 / ranks);
}

static void add_communication(const struct speeds *speeds, const struct workload *work,
                              const struct geometry *geometry, double *seconds)
{
    const double *counts = work->counts;
    struct prices prices = prices_of(&speeds->network, geometry);
    struct traffic traffic = traffic_of(work, geometry);
    double ranks = geometry->ranks;
    double remote = 1 - 1 / ranks;
    /* Each byte is also packed, by one thread. */
    double byte = (prices.byte + speeds->read_seconds) * remote / ranks;
    double posted = counts[COUNT_STEPS] * (geometry_is_paired(geometry) ? remote : 1);
    double letters = count_messages(&work->offers, geometry, traffic.partners) * prices.message;
    double swaps = count_messages(&work->endpoints, geometry, traffic.partners) * prices.message;
    /* A gate swaps sizes, agrees, sends its offers and gets their replies. */
    seconds[CORE_PROPAGATE] = posted * 2 * prices.collective + 2 * letters +
                              counts[COUNT_OFFERS] * (traffic.offer_bytes + sizeof(double)) * byte;
    /* A layer takes three agreements, and a byte for each endpoint on the tape. */
    seconds[CORE_BUILD_GRAPH] = seconds[CORE_PROPAGATE] +
                                counts[COUNT_TURNS] * 3 * prices.collective + letters +
                                2 * counts[COUNT_OFFERS] * byte;
    seconds[CORE_ENERGY] = swaps + counts[COUNT_ENDPOINTS] * sizeof(double) * byte;
    seconds[CORE_GRADIENT] = 2 * swaps + counts[COUNT_ENDPOINTS] * 3 * sizeof(double) * byte;
}

static double startup_seconds(const struct speeds *speeds, const struct geometry *geometry)
{
    return speeds->load_seconds + (geometry->ranks > 1 ? speeds->network.startup_seconds : 0);
}

struct time_parts time_model_predict(const struct speeds *speeds, enum bound which_bound,
                                     const struct geometry *geometry)
{
    const struct pilot_series *series = speeds->series;
    const struct workload *work = &series->outlooks[which_bound];
    double messages[CORE_OPERATION_COUNT] = {0};
    if (geometry->ranks > 1)
        add_communication(speeds, work, geometry, messages);
    double doubt = time_doubts[which_bound];
    struct time_parts timing = {.startup = doubt * startup_seconds(speeds, geometry)};
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!series->options.task.operations[i])
            continue;
        timing.compute[i] = doubt * compute_seconds(speeds, work, geometry, i);
        timing.communication[i] = doubt * messages[i];
    }
    return timing;
}

double time_model_lower_bound(const struct speeds *speeds, const struct geometry *geometry)
{
    const struct workload *work = &speeds->series->outlooks[BOUND_LIKELY];
    double seconds = 0;
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!speeds->series->options.task.operations[i])
            continue;
        struct work_units least = work_model_lower_bound(work, geometry, i);
        seconds += (least.shared * thread_share(work, geometry, i) + least.serial) *
                   speeds->work_model_seconds[i];
    }
    return seconds / geometry->ranks + startup_seconds(speeds, geometry);
}

static double sum_operations(const double *seconds)
{
    double sum = 0;
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        sum += seconds[i];
    return sum;
}

double time_model_compute(const struct time_parts *timing)
{
    return sum_operations(timing->compute);
}

double time_model_communication(const struct time_parts *timing)
{
    return sum_operations(timing->communication);
}

double time_model_total(const struct time_parts *timing)
{
    return time_model_compute(timing) + time_model_communication(timing) + timing->startup;
}
