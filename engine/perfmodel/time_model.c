/* The time of a run: its work at the speed of the last pilot, plus messages and start-up. */
#include "engine/perfmodel/model.h"

#include "engine/perfmodel/block_model.h"

#include <math.h>
#include <string.h>

enum {
    PROBE_BYTES = 4 << 20
};

void speeds_calibrate(struct speeds *speeds)
{
    const struct pilot_series *series = speeds->series;
    const struct pilot *last = pilot_series_last(series);
    double *unit = speeds->unit_seconds;
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        struct work_units units =
            work_of_operation(series->coef, &last->work, &last->spec.geometry, i);
        unit[i] = last->seconds[i] / fmax(units.shared + units.serial, 1);
    }
    if (series->options.task.operations[CORE_BUILD_GRAPH])
        unit[CORE_PROPAGATE] *= series->coef->untaped_share;
    /* A pilot's gradient follows its energy, and so finds a small graph in the caches. */
    unit[CORE_GRADIENT] = fmax(unit[CORE_GRADIENT], sqrt(unit[CORE_GRADIENT] * unit[CORE_ENERGY]));
}

bool speeds_measure(struct speeds *speeds, struct error *error)
{
    speeds_calibrate(speeds);
    /* The engine's allocator maps new pages, where malloc() could return those of the pilots. */
    struct mem_tracker tracker;
    struct mem_block block = {0};
    mem_tracker_init(&tracker, 0);
    double start = pilot_thread_seconds();
    if (!mem_block_resize(&tracker.scratch, &block, PROBE_BYTES))
        return error_no_memory(error);
    memset(block.data, 1, PROBE_BYTES);
    double written = pilot_thread_seconds();
    const volatile uint64_t *words = block.data;
    for (size_t i = 0; i < PROBE_BYTES / sizeof *words; i++)
        (void)words[i];
    speeds->read_seconds = (pilot_thread_seconds() - written) / PROBE_BYTES;
    speeds->write_seconds = fmax(written - start, 1e-6) / PROBE_BYTES;
    mem_block_release(&tracker.scratch, &block);
    speeds->spent_seconds += pilot_thread_seconds() - start;
    return true;
}

/* The time of a rank's busiest team, over the time that one team would need. */
static double team_share(const struct coefficients *coef, const struct geometry *geometry,
                         enum core_operation operation)
{
    return geometry_teams(geometry, operation) > 1 ? (1 + coef->team_loss) / 2 : 1;
}

/* The time of a team's busiest thread, over the time that one thread on an idle node would need. */
static double thread_share(const struct coefficients *coef, const struct workload *work,
                           const struct geometry *geometry, enum core_operation operation)
{
    double tasks = fmax(geometry->partitions / (geometry_is_paired(geometry) ? 2.0 : 1.0), 1);
    uint32_t teams = geometry_teams(geometry, operation);
    double threads = fmin(floor((double)geometry->threads / teams), tasks);
    double ranks = geometry->ranks;
    double unshared = core_is_replay(operation)
                          ? profile_share_below(&work->endpoints, THREAD_POOL_WORK_TO_SHARE * ranks)
                          : profile_share_below(&work->rows, coef->threaded_rows * ranks);
    double loss = core_is_replay(operation) ? coef->replay_thread_loss : coef->thread_loss;
    double busiest = ceil(tasks / threads) / tasks * (1 + loss * log2(threads));
    double cores = (double)geometry_ranks_per_node(geometry) * teams;
    return unshared * (1 + coef->core_loss * log2(cores)) +
           (1 - unshared) * busiest * (1 + coef->core_loss * log2(cores * threads));
}

/* The time of the shared and serial units, summed over the ranks. A replay's serial work is finding
 * each layer's slots, of which a pilot's short replay does too little to show the speed. */
static double work_seconds(const struct speeds *speeds, const struct workload *work,
                           const struct geometry *geometry, enum core_operation operation,
                           struct work_units units, double imbalance)
{
    const struct coefficients *coef = speeds->series->coef;
    enum core_operation serial = core_is_replay(operation) ? CORE_BUILD_GRAPH : operation;
    double shared = units.shared * thread_share(coef, work, geometry, operation) * imbalance;
    double seconds =
        shared * speeds->unit_seconds[operation] + units.serial * speeds->unit_seconds[serial];
    return seconds * team_share(coef, geometry, operation);
}

static double compute_seconds(const struct speeds *speeds, const struct workload *work,
                              const struct geometry *geometry, enum core_operation operation)
{
    const struct coefficients *coef = speeds->series->coef;
    if (operation == CORE_PROPAGATE && speeds->series->options.task.in_blocks)
        return block_model_seconds(speeds->series, work, geometry);
    struct work_units units = work_of_operation(coef, work, geometry, operation);
    const struct profile *items = core_is_replay(operation) ? &work->endpoints : &work->offers;
    double imbalance = profile_imbalance(items, geometry->ranks);
    return (work_seconds(speeds, work, geometry, operation, units, imbalance) +
            units.record_bytes * speeds->write_seconds * coef->record_factor) /
           geometry->ranks;
}

/* The messages that one rank sends to others, over the circuit. */
static double count_messages(const struct profile *items, double ranks, double peers)
{
    return profile_occupied(items, ranks * fmin(peers, ranks)) / ranks * (1 - 1 / ranks);
}

/* Fills `seconds` with each operation's communication time. Needs more than one rank. */
static void find_communication(const struct speeds *speeds, const struct workload *work,
                               const struct geometry *geometry, double *seconds)
{
    struct network_path near = speeds->network.within_node;
    struct network_path far = speeds->network.between_nodes;
    double ranks = geometry->ranks;
    double on_node = geometry_ranks_per_node(geometry);
    double off_node = (ranks - on_node) / (ranks - 1); /* share of the other ranks */
    double remote = 1 - 1 / ranks;                     /* share of the partitions */
    double collective =
        near.latency * ceil(log2(on_node)) + far.latency * ceil(log2(geometry->nodes));
    double message = speeds->series->coef->message_seconds + (1 - off_node) * near.latency +
                     off_node * far.latency;
    /* The ranks of a node share its link, and each byte is first packed by one thread. */
    double sent_byte =
        (1 - off_node) / near.bandwidth + off_node * on_node / far.bandwidth + speeds->read_seconds;
    double byte = sent_byte * remote / ranks;

    const double *counts = work->counts;
    struct traffic traffic = workload_traffic(work, geometry);
    double exchanges = counts[COUNT_STEPS] * (geometry_is_paired(geometry) ? remote : 1);
    double offers = count_messages(&work->offers, ranks, traffic.peers) * message;
    double layers = count_messages(&work->endpoints, ranks, traffic.peers) * message;
    /* A step has two collectives, then a message with offers and one with their replies. */
    seconds[CORE_PROPAGATE] =
        exchanges * 2 * collective + 2 * offers + counts[COUNT_OFFERS] * traffic.offer_bytes * byte;
    /* Pruning a rotation has three collectives, and sends a byte for each end of an offer. */
    seconds[CORE_BUILD_GRAPH] = seconds[CORE_PROPAGATE] + counts[COUNT_ROTATIONS] * 3 * collective +
                                offers + 2 * counts[COUNT_OFFERS] * byte;
    if (speeds->series->options.task.in_blocks) {
        /* A window has three collectives, and each byte is copied once more on arrival. */
        struct block_traffic blocks = block_model_traffic(speeds->series, work);
        seconds[CORE_PROPAGATE] = blocks.windows * (3 * collective + (ranks - 1) * message) +
                                  blocks.bytes * (byte + speeds->read_seconds * remote / ranks);
    }
    /* A gradient is the replay of an energy, then a backward one with wider nodes. */
    double endpoints = counts[COUNT_ENDPOINTS] * byte;
    seconds[CORE_ENERGY] = layers + endpoints * (double)graph_node_bytes(false);
    seconds[CORE_GRADIENT] =
        seconds[CORE_ENERGY] + layers + endpoints * (double)graph_node_bytes(true);
}

static double startup_seconds(const struct speeds *speeds, const struct geometry *geometry)
{
    return speeds->load_seconds + (geometry->ranks > 1 ? speeds->network.startup_seconds : 0);
}

/* Turns the operations' times with a whole graph into those with checkpoints. build_graph then
 * propagates twice, the second time without the last segment. An energy builds and replays the last
 * segment, and a gradient all of them. */
static void use_checkpoints(const struct pilot_series *series, double checkpoints, double *seconds)
{
    const struct pilot *last = pilot_series_last(series);
    double build = seconds[CORE_BUILD_GRAPH];
    double forward =
        build * last->seconds[CORE_PROPAGATE] / fmax(last->seconds[CORE_BUILD_GRAPH], 1e-9);
    seconds[CORE_BUILD_GRAPH] =
        forward * (1 + series->coef->untaped_share * checkpoints / (checkpoints + 1));
    seconds[CORE_ENERGY] = (build + seconds[CORE_ENERGY]) / (checkpoints + 1);
    seconds[CORE_GRADIENT] += build;
}

struct time_parts time_model_predict(const struct speeds *speeds, const struct workload *work,
                                     const struct geometry *geometry)
{
    double communication[CORE_OPERATION_COUNT] = {0};
    if (geometry->ranks > 1)
        find_communication(speeds, work, geometry, communication);
    const struct pilot_series *series = speeds->series;
    double compute[CORE_OPERATION_COUNT] = {0};
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++)
        if (series->options.task.operations[i])
            compute[i] = compute_seconds(speeds, work, geometry, i);
    double checkpoints = series->options.task.checkpoints
                             ? memory_model_predict(series, BOUND_LIKELY, geometry, -1).checkpoints
                             : 0;
    if (checkpoints > 0) {
        use_checkpoints(series, checkpoints, compute);
        use_checkpoints(series, checkpoints, communication);
    }
    struct time_parts time = {.startup = startup_seconds(speeds, geometry)};
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!speeds->series->options.task.operations[i])
            continue;
        time.operations[i] = compute[i] + communication[i];
        time.compute += compute[i];
        time.communication += communication[i];
    }
    time.total = time.compute + time.communication + time.startup;
    return time;
}

double time_model_lower_bound(const struct speeds *speeds, const struct geometry *geometry)
{
    const struct pilot_series *series = speeds->series;
    const struct workload *work = &series->workloads[BOUND_LIKELY];
    double seconds = 0;
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!series->options.task.operations[i])
            continue;
        if (i == CORE_PROPAGATE && series->options.task.in_blocks) {
            seconds += geometry->ranks * block_model_seconds(series, work, geometry);
            continue;
        }
        struct work_units least = work_lower_bound(series->coef, work, geometry, i);
        seconds += work_seconds(speeds, work, geometry, i, least, 1);
    }
    return seconds / geometry->ranks + startup_seconds(speeds, geometry);
}
