#include "engine/plan/timing.h"

#include "engine/plan/effort.h"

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

static const double time_doubts[OUTLOOK_COUNT] = {0.6, 1, 1.7};

static bool measure_memory(struct speeds *speeds, struct error *error)
{
    struct ledger ledger;
    struct block block = {0};
    ledger_init(&ledger, 0);
    double start = thread_seconds();
    if (!block_resize(&ledger.scratch, &block, PROBE_BYTES))
        return error_no_memory(error);
    memset(block.data, 1, PROBE_BYTES);
    double written = thread_seconds();
    const volatile uint64_t *words = block.data;
    for (size_t i = 0; i < PROBE_BYTES / sizeof *words; i++)
        (void)words[i];
    speeds->read_seconds = (thread_seconds() - written) / PROBE_BYTES;
    speeds->write_seconds = fmax(written - start, 1e-6) / PROBE_BYTES;
    block_release(&ledger.scratch, &block);
    speeds->spent_seconds += thread_seconds() - start;
    return true;
}

bool speeds_measure(struct speeds *speeds, struct error *error)
{
    const struct pilot *last = survey_last(speeds->survey);
    struct geometry geometry = geometry_of_pilot(last);
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++) {
        struct effort effort = effort_of(&last->work, &geometry, i);
        speeds->effort_seconds[i] = last->seconds[i] / fmax(effort.shared + effort.serial, 1);
    }
    /* The two replays share their unit, and the second of a tiny graph is too fast to go by. */
    double *unit = speeds->effort_seconds;
    unit[JOB_GRADIENT] = fmax(unit[JOB_GRADIENT], sqrt(unit[JOB_GRADIENT] * unit[JOB_ENERGY]));
    unit[JOB_ENERGY] *= FIRST_REPLAY;
    return measure_memory(speeds, error);
}

/* The time of a rank's busiest thread, as a share of the rank's work on an idle node. */
static double thread_share(const struct workload *work, const struct geometry *geometry,
                           enum job_operation operation)
{
    double tasks = fmax(geometry->partitions / (geometry_is_paired(geometry) ? 2.0 : 1.0), 1);
    double threads = fmin(geometry->threads, tasks);
    double ranks = geometry->ranks;
    double alone = job_is_replay(operation)
                       ? profile_share_below(&work->endpoints, CREW_WORK_TO_SHARE * ranks)
                       : profile_share_below(&work->rows, ROWS_TO_SHARE * ranks);
    double rounds = ceil(tasks / threads);
    double loss = job_is_replay(operation) ? REPLAY_THREAD_LOSS : THREAD_LOSS;
    double cores = geometry_ranks_per_node(geometry);
    return alone * (1 + CORE_LOSS * log2(cores)) + (1 - alone) * rounds / tasks *
                                                       (1 + loss * log2(threads)) *
                                                       (1 + CORE_LOSS * log2(cores * threads));
}

static double compute_seconds(const struct speeds *speeds, const struct workload *work,
                              const struct geometry *geometry, enum job_operation operation)
{
    struct effort effort = effort_of(work, geometry, operation);
    double ranks = geometry->ranks;
    double shared =
        effort.shared * thread_share(work, geometry, operation) *
        profile_imbalance(job_is_replay(operation) ? &work->endpoints : &work->offers, ranks);
    return ((shared + effort.serial) * speeds->effort_seconds[operation] +
            effort.record_bytes * speeds->write_seconds * RECORDS_OVER_PROBE) /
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
    seconds[JOB_PROPAGATE] = posted * 2 * prices.collective + 2 * letters +
                             counts[COUNT_OFFERS] * (traffic.offer_bytes + sizeof(double)) * byte;
    /* A layer takes three agreements, and a byte for each endpoint on the tape. */
    seconds[JOB_BUILD_GRAPH] = seconds[JOB_PROPAGATE] +
                               counts[COUNT_TURNS] * 3 * prices.collective + letters +
                               2 * counts[COUNT_OFFERS] * byte;
    seconds[JOB_ENERGY] = swaps + counts[COUNT_ENDPOINTS] * sizeof(double) * byte;
    seconds[JOB_GRADIENT] = 2 * swaps + counts[COUNT_ENDPOINTS] * 3 * sizeof(double) * byte;
}

static double startup_seconds(const struct speeds *speeds, const struct geometry *geometry)
{
    return speeds->load_seconds + (geometry->ranks > 1 ? speeds->network.startup_seconds : 0);
}

struct timing timing_of(const struct speeds *speeds, enum outlook outlook,
                        const struct geometry *geometry)
{
    const struct survey *survey = speeds->survey;
    const struct workload *work = &survey->outlooks[outlook];
    double messages[JOB_OPERATION_COUNT] = {0};
    if (geometry->ranks > 1)
        add_communication(speeds, work, geometry, messages);
    double doubt = time_doubts[outlook];
    struct timing timing = {.startup = doubt * startup_seconds(speeds, geometry)};
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++) {
        if (!survey->options.task.operations[i])
            continue;
        timing.compute[i] = doubt * compute_seconds(speeds, work, geometry, i);
        timing.communication[i] = doubt * messages[i];
    }
    return timing;
}

double timing_lower_bound(const struct speeds *speeds, const struct geometry *geometry)
{
    const struct workload *work = &speeds->survey->outlooks[OUTLOOK_LIKELY];
    double seconds = 0;
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++) {
        if (!speeds->survey->options.task.operations[i])
            continue;
        struct effort least = effort_least(work, geometry, i);
        seconds += (least.shared * thread_share(work, geometry, i) + least.serial) *
                   speeds->effort_seconds[i];
    }
    return seconds / geometry->ranks + startup_seconds(speeds, geometry);
}

static double sum_operations(const double *seconds)
{
    double sum = 0;
    for (size_t i = 0; i < JOB_OPERATION_COUNT; i++)
        sum += seconds[i];
    return sum;
}

double timing_compute(const struct timing *timing)
{
    return sum_operations(timing->compute);
}

double timing_communication(const struct timing *timing)
{
    return sum_operations(timing->communication);
}

double timing_total(const struct timing *timing)
{
    return timing_compute(timing) + timing_communication(timing) + timing->startup;
}
