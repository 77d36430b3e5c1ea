#include "engine/plan/timing.h"

#include <math.h>
#include <string.h>

enum {
    FEW_PARTITIONS = 16, /* up to here their number costs next to nothing */
    PROBE_PARTITIONS = 128,
    PROBE_BYTES = 4 << 20,
    ROWS_TO_SHARE = 16384, /* on a rank with fewer, one thread does a gate alone */
    ENDPOINTS_TO_SHARE = 1024,
};

/* A probe repeats the largest rung of no more than this effort. */
#define PROBE_EFFORT (SURVEY_CHEAP_EFFORT / 16)

/* Time grows a little faster than the work, as the caches hold less of it. Replays feel it more. */
static const double cache_powers[JOB_OPERATION_COUNT] = {1.13, 1.13, 1.13, 1.13};

/* What each doubling of a rank's threads adds, since partitions move between their caches. */
#define THREAD_LOSS 0.15

/* A visit gets dearer once a rank's partitions push each other out of the caches: by this for each
 * doubling of them, from FEW_PARTITIONS on. */
#define VISIT_LOSS 0.4

/* Against a visit to a partition that has rows. */
#define IDLE_VISIT 0.1
#define BATCH_VISIT 0.25

/* A probe fits in the caches and so misses what a large run pays for each partition that has rows
 * at a gate: about the time of this many offers, and less in a run of fewer rows than these. */
#define COLD_VISIT_OFFERS 50
#define COLD_ROWS 1e6

static const double time_doubts[OUTLOOK_COUNT] = {0.6, 1, 1.7};

static bool is_replay(enum job_operation operation)
{
    return operation == JOB_ENERGY || operation == JOB_GRADIENT;
}

static double work_of(const struct workload *work, enum job_operation operation)
{
    const double *counts = work->counts;
    return fmax(is_replay(operation) ? counts[COUNT_ENDPOINTS] + counts[COUNT_SCALINGS] +
                                           counts[COUNT_LAYERS] * 16 * SURVEY_PARTITIONS
                                     : workload_effort(counts),
                1);
}

static double visits_of(const struct workload *work, const struct geometry *geometry,
                        enum job_operation operation)
{
    struct traffic traffic = traffic_of(work, geometry);
    double world = geometry_world(geometry);
    double weight = 1 + VISIT_LOSS * fmax(log2((double)geometry->partitions / FEW_PARTITIONS), 0);
    if (is_replay(operation))
        return weight * (work->counts[COUNT_LAYERS] * world + traffic.occupied_slots);
    return weight * (traffic.busy_steps + IDLE_VISIT * work->counts[COUNT_STEPS] * world +
                     BATCH_VISIT * traffic.batches);
}

static double extra_visits(const struct workload *work, const struct geometry *geometry,
                           enum job_operation operation)
{
    struct geometry few = *geometry;
    few.ranks = 1;
    few.partitions = FEW_PARTITIONS;
    return fmax(visits_of(work, geometry, operation) - visits_of(work, &few, operation), 0);
}

static const struct pilot *probed_rung(const struct survey *survey)
{
    const struct pilot *rung = survey_last(survey);
    while (rung > survey->pilots && workload_effort(rung->work.counts) > PROBE_EFFORT)
        rung--;
    return rung;
}

/* Repeats a rung in another geometry, and gives the seconds that each operation gained. */
static bool run_probe(struct speeds *speeds, uint32_t partitions, const char *routing,
                      struct pilot *probe, struct error *error)
{
    const struct survey *survey = speeds->survey;
    const struct pilot *rung = probed_rung(survey);
    struct pilot_order order = {rung->order.limits, partitions, routing, INFINITY, 0};
    if (!pilot_run(survey->problem, &survey->options.task, order, probe, error))
        return false;
    speeds->spent_seconds += probe->spent_seconds;
    for (size_t i = 0; i < JOB_OPERATION_COUNT; i++)
        probe->seconds[i] = fmax(probe->seconds[i] - rung->seconds[i], 0);
    return true;
}

static bool measure_sorting(struct speeds *speeds, struct error *error)
{
    struct pilot probe;
    if (speeds->sorting.measured)
        return true;
    if (!run_probe(speeds, SURVEY_PARTITIONS, "scatter", &probe, error))
        return false;
    const struct pilot *rung = probed_rung(speeds->survey);
    /* Many partners are never free, and a pilot this short can be off by more than they cost. */
    for (size_t i = 0; i < JOB_OPERATION_COUNT; i++)
        speeds->sorting.extra[i] =
            fmin(fmax(probe.seconds[i] / fmax(rung->seconds[i], 1e-6), 0.15), 0.5);
    return speeds->sorting.measured = true;
}

static bool measure_visits(struct speeds *speeds, bool paired, struct error *error)
{
    struct pilot probe;
    if (speeds->visits[paired].measured)
        return true;
    if (!run_probe(speeds, PROBE_PARTITIONS, paired ? "linear" : "scatter", &probe, error))
        return false;
    const struct pilot *rung = probed_rung(speeds->survey);
    struct geometry many = geometry_of_pilot(&probe);
    struct geometry few = geometry_of_pilot(rung);
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++)
        speeds->visits[paired].extra[i] =
            probe.seconds[i] /
            fmax(visits_of(&rung->work, &many, i) - visits_of(&rung->work, &few, i), 1);
    return speeds->visits[paired].measured = true;
}

static bool measure_memory(struct speeds *speeds, struct error *error)
{
    if (speeds->write_seconds > 0)
        return true;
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
    return true;
}

/* On one thread, in the ladder's geometry. */
static double serial_seconds(const struct survey *survey, enum outlook outlook,
                             enum job_operation operation)
{
    const struct pilot *last = survey_last(survey);
    double growth =
        work_of(&survey->outlooks[outlook], operation) / work_of(&last->work, operation);
    return survey->options.task.operations[operation]
               ? last->seconds[operation] * pow(growth, cache_powers[operation])
               : 0;
}

/* The share of a rank's work that its busiest thread does. */
static double thread_share(const struct workload *work, const struct geometry *geometry,
                           enum job_operation operation)
{
    double tasks = fmax(geometry->partitions / (geometry_is_paired(geometry) ? 2.0 : 1.0), 1);
    double threads = fmin(geometry->threads, tasks);
    double ranks = geometry->ranks;
    double alone = is_replay(operation)
                       ? profile_share_below(&work->endpoints, ENDPOINTS_TO_SHARE * ranks)
                       : profile_share_below(&work->rows, ROWS_TO_SHARE * ranks);
    double rounds = ceil(tasks / threads);
    return alone + (1 - alone) * rounds / tasks * (1 + THREAD_LOSS * log2(threads));
}

static double visit_seconds(const struct speeds *speeds, const struct workload *work,
                            const struct geometry *geometry, enum job_operation operation)
{
    const struct pilot *last = survey_last(speeds->survey);
    double warm = extra_visits(work, geometry, operation) *
                  speeds->visits[geometry_is_paired(geometry)].extra[operation];
    double cold = profile_occupied(&work->rows, geometry_world(geometry)) -
                  profile_occupied(&work->rows, FEW_PARTITIONS);
    cold *= sqrt(fmin(work->counts[COUNT_MOST_ROWS] / COLD_ROWS, 1));
    double offer_seconds = last->seconds[operation] / work_of(&last->work, operation);
    return is_replay(operation) ? warm : fmax(warm, cold * COLD_VISIT_OFFERS * offer_seconds);
}

static double compute_seconds(const struct speeds *speeds, enum outlook outlook,
                              const struct geometry *geometry, enum job_operation operation)
{
    const struct workload *work = &speeds->survey->outlooks[outlook];
    bool paired = geometry_is_paired(geometry);
    double ranks = geometry->ranks;
    /* A gate whose partners are on other ranks sorts nothing, but it cannot keep a couple in the
     * cache either. */
    double sorted = paired ? (1 - 1 / ranks) / 2 : 1;
    double shared =
        serial_seconds(speeds->survey, outlook, operation) *
        (1 + sorted * speeds->sorting.extra[operation]) *
        profile_imbalance(is_replay(operation) ? &work->endpoints : &work->offers, ranks);
    double visits = visit_seconds(speeds, work, geometry, operation);
    const struct layout *layout = geometry->layout;
    double world = geometry_world(geometry);
    double slots = layout->records_every_slot ? work->counts[COUNT_LAYERS] * world * world : 0;
    double records = slots * (double)(layout->record_width + layout->exchange_width);
    /* One thread writes and reads the slot records, and wires each layer. */
    const double unshared[JOB_OPERATION_COUNT] = {
        [JOB_BUILD_GRAPH] = records * (speeds->write_seconds + speeds->read_seconds),
        [JOB_ENERGY] = visits + records * speeds->read_seconds,
        [JOB_GRADIENT] = visits + 2 * records * speeds->read_seconds,
    };
    shared += is_replay(operation) ? 0 : visits;
    return (shared * thread_share(work, geometry, operation) + unshared[operation]) / ranks;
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
        .message = (1 - away) * near.latency + away * far.latency,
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

bool timing_of(struct speeds *speeds, enum outlook outlook, const struct geometry *geometry,
               struct timing *timing, struct error *error)
{
    const struct survey *survey = speeds->survey;
    bool paired = geometry_is_paired(geometry);
    if (!measure_memory(speeds, error) ||
        ((!paired || geometry->ranks > 1) && !measure_sorting(speeds, error)) ||
        (geometry_world(geometry) > FEW_PARTITIONS && !measure_visits(speeds, paired, error)))
        return false;
    double messages[JOB_OPERATION_COUNT] = {0};
    if (geometry->ranks > 1)
        add_communication(speeds, &survey->outlooks[outlook], geometry, messages);
    double doubt = time_doubts[outlook];
    *timing = (struct timing){.startup = doubt * startup_seconds(speeds, geometry)};
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++) {
        if (!survey->options.task.operations[i])
            continue;
        timing->compute[i] = doubt * compute_seconds(speeds, outlook, geometry, i);
        timing->communication[i] = doubt * messages[i];
    }
    return true;
}

double timing_lower_bound(const struct speeds *speeds, const struct geometry *geometry)
{
    const struct survey *survey = speeds->survey;
    double seconds = 0;
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++)
        seconds += serial_seconds(survey, OUTLOOK_LIKELY, i) *
                   thread_share(&survey->outlooks[OUTLOOK_LIKELY], geometry, i);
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
