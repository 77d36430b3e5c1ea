#include "engine/core/metrics.h"

#include "engine/core/state.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const struct core_metric_info core_metrics[CORE_METRIC_COUNT] = {
    [CORE_METRIC_EXPECTATION] = {"expectation", CORE_TYPE_VALUE, "sum"},
    [CORE_METRIC_ENERGY] = {"energy", CORE_TYPE_VALUE, "sum"},
    [CORE_METRIC_DROPPED_NORM] = {"dropped_norm", CORE_TYPE_VALUE, "sum"},
    [CORE_METRIC_DROPPED_BOUND] = {"dropped_bound", CORE_TYPE_VALUE, "sum"},
    [CORE_METRIC_FINAL_MIN_COEFF] = {"final_min_coeff", CORE_TYPE_VALUE, "one"},
    [CORE_METRIC_WORLD] = {"world", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_TERMS] = {"terms", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_PEAK_TERMS] = {"peak_terms", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_ROW_VISITS] = {"row_visits", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_EXCHANGES] = {"exchanges", CORE_TYPE_COUNT, "one"},
    [CORE_METRIC_OPERATOR_BYTES] = {"operator_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_GRAPH_BYTES] = {"graph_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_PAYLOAD_BYTES] = {"payload_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_SLOT_RECORD_BYTES] = {"slot_record_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_LAYER_CORE_BYTES] = {"layer_core_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_EXCHANGE_LAYOUT_BYTES] = {"exchange_layout_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_SLOT_RECORD_WIDTH_BYTES] = {"slot_record_width_bytes", CORE_TYPE_BYTES, "one"},
    [CORE_METRIC_SLOT_LAYOUT_WIDTH_BYTES] = {"slot_layout_width_bytes", CORE_TYPE_BYTES, "one"},
    [CORE_METRIC_LAYER_CORE_WIDTH_BYTES] = {"layer_core_width_bytes", CORE_TYPE_BYTES, "one"},
    [CORE_METRIC_SLOTS] = {"slots", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_OCCUPIED_SLOTS] = {"occupied_slots", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_LAYER_CORES] = {"layer_cores", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_ENDPOINTS] = {"endpoints", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_SCALINGS] = {"scalings", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_NODES] = {"nodes", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_CHECKPOINTS] = {"checkpoints", CORE_TYPE_COUNT, "one"},
    [CORE_METRIC_CHECKPOINT_BYTES] = {"checkpoint_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_LOAD_SECONDS] = {"load_seconds", CORE_TYPE_SECONDS, "max"},
    [CORE_METRIC_WALL_SECONDS] = {"wall_seconds", CORE_TYPE_SECONDS, "max"},
    [CORE_METRIC_PEAK_RSS_BYTES] = {"peak_rss_bytes", CORE_TYPE_BYTES, "sum"},
    [CORE_METRIC_SECONDS] = {"seconds", CORE_TYPE_SECONDS, "max"},
    [CORE_METRIC_PEAK_BYTES] = {"peak_bytes", CORE_TYPE_BYTES, "max"},
    [CORE_METRIC_CYCLES] = {"cycles", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_INSTRUCTIONS] = {"instructions", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_BRANCH_MISSES] = {"branch_misses", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_CACHE_MISSES] = {"cache_misses", CORE_TYPE_COUNT, "sum"},
    [CORE_METRIC_TASK_CLOCK_SECONDS] = {"task_clock_seconds", CORE_TYPE_SECONDS, "sum"},
    [CORE_METRIC_PAGE_FAULTS] = {"page_faults", CORE_TYPE_COUNT, "sum"},
};

struct core_metric_name core_metric_name(enum core_metric metric, enum core_operation operation)
{
    struct core_metric_name name;
    if (metric >= CORE_METRIC_SECONDS)
        snprintf(name.text, sizeof name.text, "%s_%s", core_operation_name(operation),
                 core_metrics[metric].name);
    else
        snprintf(name.text, sizeof name.text, "%s", core_metrics[metric].name);
    return name;
}

const struct core_metric_info *core_metric_find(const char *name)
{
    for (enum core_metric metric = 0; metric < CORE_METRIC_COUNT; metric++)
        for (enum core_operation operation = 0; operation < CORE_OPERATION_COUNT; operation++)
            if (strcmp(name, core_metric_name(metric, operation).text) == 0)
                return &core_metrics[metric];
    return NULL;
}

/* A failed allocation only sets `failed`, so that every rank makes the same collective calls. */
struct metric_output {
    const struct world *world;
    json_t *metrics;
    enum core_operation operation; /* whose costs are being written */
    bool failed;
};

static void put(struct metric_output *writer, enum core_metric metric, json_t *value)
{
    struct core_metric_name name = core_metric_name(metric, writer->operation);
    writer->failed |= json_object_set_new(writer->metrics, name.text, value) != 0;
}

static void put_sum(struct metric_output *writer, enum core_metric metric, int64_t value)
{
    world_sum_integers(writer->world, &value, 1);
    put(writer, metric, json_integer(value));
}

static void put_cost(struct metric_output *writer, const struct operation_cost *cost)
{
    put(writer, CORE_METRIC_SECONDS, json_real(world_max(writer->world, cost->seconds)));
    put(writer, CORE_METRIC_PEAK_BYTES,
        json_integer((json_int_t)world_max(writer->world, (double)cost->peak_bytes)));
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        int64_t sums[] = {cost->counts[i], cost->counts[i] == COUNTER_ABSENT};
        world_sum_integers(writer->world, sums, ARRAY_COUNT(sums));
        if (sums[1] > 0)
            continue;
        enum core_metric metric = counter_events[i].metric;
        bool nanoseconds = core_metrics[metric].type == CORE_TYPE_SECONDS;
        put(writer, metric,
            nanoseconds ? json_real(1e-9 * (double)sums[0]) : json_integer(sums[0]));
    }
}

static void put_graph(struct metric_output *writer, const struct graph *graph)
{
    struct graph_counts counts = graph_count(graph);
    put_sum(writer, CORE_METRIC_GRAPH_BYTES, graph->world->tracker.graph.live);
    put_sum(writer, CORE_METRIC_PAYLOAD_BYTES, counts.payload_bytes);
    put_sum(writer, CORE_METRIC_SLOT_RECORD_BYTES, counts.slot_record_bytes);
    put_sum(writer, CORE_METRIC_LAYER_CORE_BYTES, counts.layer_core_bytes);
    put_sum(writer, CORE_METRIC_EXCHANGE_LAYOUT_BYTES, counts.exchange_layout_bytes);
    const struct layout *layout = graph->layout;
    put(writer, CORE_METRIC_SLOT_RECORD_WIDTH_BYTES,
        json_integer((json_int_t)layout->record_width));
    put(writer, CORE_METRIC_SLOT_LAYOUT_WIDTH_BYTES,
        json_integer((json_int_t)layout->exchange_width));
    put(writer, CORE_METRIC_LAYER_CORE_WIDTH_BYTES, json_integer((json_int_t)layout->core_width));
    put_sum(writer, CORE_METRIC_SLOTS, counts.slots);
    put_sum(writer, CORE_METRIC_OCCUPIED_SLOTS, counts.occupied_slots);
    put_sum(writer, CORE_METRIC_LAYER_CORES, counts.layer_cores);
    put_sum(writer, CORE_METRIC_ENDPOINTS, counts.endpoints);
    put_sum(writer, CORE_METRIC_SCALINGS, counts.scalings);
    put_sum(writer, CORE_METRIC_NODES, counts.nodes);
}

void term_counts_add(struct term_counts *counts, const struct operator_share *share)
{
    counts->terms += (int64_t)operator_count(share);
    counts->visits += (int64_t)share->packed.visits;
    counts->most_rows += (int64_t)share->packed.most_terms;
    for (uint32_t local = 0; local < share->term_tables.bytes / sizeof(struct term_table);
         local++) {
        counts->visits += (int64_t)operator_term_table(share, local)->visits;
        counts->most_rows += operator_term_table(share, local)->most_rows;
    }
}

static void put_operator(struct metric_output *writer, const struct core *core)
{
    struct term_counts counts = core->released;
    term_counts_add(&counts, &core->share);
    put_sum(writer, CORE_METRIC_TERMS, counts.terms);
    put_sum(writer, CORE_METRIC_PEAK_TERMS, counts.most_rows);
    put_sum(writer, CORE_METRIC_ROW_VISITS, counts.visits);
    put_sum(writer, CORE_METRIC_OPERATOR_BYTES,
            counts.bytes + core->world.tracker.terms.live - core->checkpoints.operator_bytes);
}

static void put_metrics(struct metric_output *writer, const struct core *core)
{
    const struct operation_cost *costs = core->costs;
    put_sum(writer, CORE_METRIC_WORLD, core->world.partitions);
    if (costs[CORE_PROPAGATE].measured)
        put(writer, CORE_METRIC_EXPECTATION, json_real_or_null(core->expectation));
    if (costs[CORE_ENERGY].measured || costs[CORE_GRADIENT].measured)
        put(writer, CORE_METRIC_ENERGY, json_real_or_null(core->energy));
    if (core->has_dropped) {
        put(writer, CORE_METRIC_DROPPED_NORM, json_real_or_null(sqrt(core->dropped.squares)));
        put(writer, CORE_METRIC_DROPPED_BOUND, json_real_or_null(core->dropped.magnitudes));
    }
    if (core->has_dropped && core->options.max_terms)
        put(writer, CORE_METRIC_FINAL_MIN_COEFF, json_real_or_null(fmax(core->min_coeff, 0)));
    put_operator(writer, core);
    if (costs[CORE_PROPAGATE].measured)
        put(writer, CORE_METRIC_EXCHANGES,
            json_integer((json_int_t)costs[CORE_PROPAGATE].exchanges));
    for (writer->operation = 0; writer->operation < CORE_OPERATION_COUNT; writer->operation++)
        if (costs[writer->operation].measured)
            put_cost(writer, &costs[writer->operation]);
    if (!costs[CORE_BUILD_GRAPH].measured)
        return;
    if (core->options.checkpoints) {
        put(writer, CORE_METRIC_CHECKPOINTS, json_integer((json_int_t)core->checkpoints.count));
        put_sum(writer, CORE_METRIC_CHECKPOINT_BYTES, core->checkpoints.bytes);
    }
    if (core->checkpoints.count == 0)
        put_graph(writer, &core->graph);
}

bool core_describe(struct core *core, json_t *config, json_t *metrics, struct error *error)
{
    struct world *world = &core->world;
    struct metric_output writer = {.world = world, .metrics = metrics};
    put_metrics(&writer, core);
    json_t *settings =
        json_pack("{s:i, s:i, s:i, s:s, s:s, s:b, s:s}", "ranks", (int)world->ranks, "partitions",
                  (int)world->partitions, "threads", (int)world->pool.threads, "layout",
                  core->graph.layout->name, "routing", routing_name(&core->share.routing), "prune",
                  !core->options.no_prune, "kernels", core->kernels->name);
    writer.failed |= json_object_update_new(config, settings) != 0;
    if (core->costs[CORE_PROPAGATE].measured)
        writer.failed |=
            json_object_set_new(config, "method",
                                json_string(core->in_blocks ? "blocks" : "gates")) != 0;
    return world_agree(world, !writer.failed || error_no_memory(error), error);
}

bool core_has_hardware_counters(const struct core *core)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        if (counter_events[i].hardware && core->costs[core->running].counts[i] != COUNTER_ABSENT)
            return true;
    return false;
}
