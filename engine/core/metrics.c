/* A job's settings and metrics, under the names of evenarm.result/1. */
#include "engine/core/state.h"

#include "schemas/util/array.h"
#include "schemas/util/json.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

/* Every rank makes the same collective calls whether or not its JSON could be built. */
struct writer {
    const struct world *world;
    json_t *metrics;
    bool failed;
};

static void put(struct writer *writer, const char *name, json_t *value)
{
    writer->failed |= json_object_set_new(writer->metrics, name, value) != 0;
}

static void put_sum(struct writer *writer, const char *name, int64_t value)
{
    world_sum_integers(writer->world, &value, 1);
    put(writer, name, json_integer(value));
}

static void put_counters(struct writer *writer, const char *operation,
                         const struct operation_cost *cost)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        int64_t sums[] = {cost->counts[i], cost->counts[i] == COUNTER_ABSENT};
        world_sum_integers(writer->world, sums, ARRAY_COUNT(sums));
        if (sums[1] > 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "%s_%s", operation, counter_at(i)->metric);
        put(writer, name,
            counter_at(i)->nanoseconds ? json_real(1e-9 * (double)sums[0]) : json_integer(sums[0]));
    }
}

static void put_cost(struct writer *writer, const char *operation,
                     const struct operation_cost *cost)
{
    char name[64];
    snprintf(name, sizeof name, "%s_seconds", operation);
    put(writer, name, json_real(world_max(writer->world, cost->seconds)));
    snprintf(name, sizeof name, "%s_peak_bytes", operation);
    put(writer, name, json_integer((json_int_t)world_max(writer->world, (double)cost->peak_bytes)));
    put_counters(writer, operation, cost);
}

static void put_graph(struct writer *writer, const struct graph *graph)
{
    struct graph_counts census = graph_count(graph);
    put_sum(writer, "graph_bytes", graph->world->tracker.graph.live);
    put_sum(writer, "payload_bytes", census.payload_bytes);
    put_sum(writer, "slot_record_bytes", census.slot_record_bytes);
    put_sum(writer, "layer_core_bytes", census.layer_core_bytes);
    put_sum(writer, "exchange_layout_bytes", census.exchange_layout_bytes);
    const struct layout *layout = graph->layout;
    put(writer, "slot_record_width_bytes", json_integer((json_int_t)layout->record_width));
    put(writer, "slot_layout_width_bytes", json_integer((json_int_t)layout->exchange_width));
    put(writer, "layer_core_width_bytes", json_integer((json_int_t)layout->core_width));
    put_sum(writer, "slots", census.slots);
    put_sum(writer, "occupied_slots", census.occupied_slots);
    put_sum(writer, "layer_cores", census.layer_cores);
    put_sum(writer, "endpoints", census.endpoints);
    put_sum(writer, "scalings", census.scalings);
    put_sum(writer, "nodes", census.nodes);
}

static void put_operator(struct writer *writer, const struct operator_share *share)
{
    int64_t visits = 0;
    int64_t most_rows = 0;
    for (uint32_t local = 0; local < share->term_tables.bytes / sizeof(struct term_table);
         local++) {
        visits += (int64_t)operator_term_table(share, local)->visits;
        most_rows += operator_term_table(share, local)->most_rows;
    }
    put_sum(writer, "terms", (int64_t)operator_count(share));
    put_sum(writer, "peak_terms", most_rows);
    put_sum(writer, "row_visits", visits);
    put_sum(writer, "operator_bytes", share->world->tracker.terms.live);
}

static void put_metrics(struct writer *writer, const struct core *core)
{
    const struct operation_cost *costs = core->costs;
    put_sum(writer, "world", core->world.partitions);
    if (costs[CORE_PROPAGATE].measured)
        put(writer, "expectation", json_real_or_null(core->expectation));
    if (costs[CORE_ENERGY].measured || costs[CORE_GRADIENT].measured)
        put(writer, "energy", json_real_or_null(core->energy));
    if (costs[CORE_PROPAGATE].measured && core->options.track_dropped) {
        put(writer, "dropped_norm", json_real_or_null(sqrt(core->dropped.squares)));
        put(writer, "dropped_bound", json_real_or_null(core->dropped.magnitudes));
    }
    put_operator(writer, &core->share);
    for (enum core_operation operation = 0; operation < CORE_OPERATION_COUNT; operation++)
        if (costs[operation].measured)
            put_cost(writer, core_operation_name(operation), &costs[operation]);
    if (costs[CORE_BUILD_GRAPH].measured)
        put_graph(writer, &core->graph);
}

bool core_describe(struct core *core, json_t *config, json_t *metrics, struct error *error)
{
    struct world *world = &core->world;
    struct writer writer = {world, metrics, false};
    put_metrics(&writer, core);
    json_t *settings =
        json_pack("{s:i, s:i, s:i, s:s, s:s, s:b, s:s}", "ranks", (int)world->ranks, "partitions",
                  (int)world->partitions, "threads", (int)world->pool.threads, "layout",
                  core->graph.layout->name, "routing", routing_name(&core->share.routing), "prune",
                  !core->options.no_prune, "kernels", core->kernels->name);
    writer.failed |= json_object_update_new(config, settings) != 0;
    return world_agree(world, !writer.failed || error_no_memory(error), error);
}

const char *core_reduction(const char *metric)
{
    static const char *const rules[][2] = {{"*_task_clock_seconds", "sum"},
                                           {"*_seconds", "max"},
                                           {"*_peak_bytes", "max"},
                                           {"*_width_bytes", "one"}};
    for (size_t i = 0; i < ARRAY_COUNT(rules); i++)
        if (fnmatch(rules[i][0], metric, 0) == 0)
            return rules[i][1];
    return "sum";
}

bool core_has_hardware_counters(const struct core *core)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        if (counter_at(i)->hardware && core->costs[core->running].counts[i] != COUNTER_ABSENT)
            return true;
    return false;
}
