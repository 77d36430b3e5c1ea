#include "engine/graph/graph.h"

#include "schemas/util/array.h"

#include <string.h>

const struct layout *layout_find(const char *name, struct error *error)
{
    static const struct layout *const layouts[] = {&layout_retained, &layout_dense, &layout_sparse};
    for (size_t i = 0; i < ARRAY_COUNT(layouts); i++)
        if (strcmp(name ? name : EVENARM_DEFAULT_LAYOUT, layouts[i]->name) == 0)
            return layouts[i];
    error_format(error, STATUS_BAD_INPUT, "unknown layout \"%s\"; use retained, dense or sparse",
                 name ? name : EVENARM_DEFAULT_LAYOUT);
    return NULL;
}

bool graph_add_layer(const struct graph *graph, uint32_t local, struct layer_core core,
                     const struct slot *slots, uint32_t count)
{
    const struct layout *layout = graph->layout;
    struct mem_account *account = &graph->world->tracker.graph;
    struct shard *shard = graph_shard(graph, local);
    size_t records =
        shard->record_count + (layout->records_every_slot ? graph->world->size : count);
    if (!mem_block_reserve(account, &shard->cores, (shard->layer_count + 1) * layout->core_width) ||
        !mem_block_reserve(account, &shard->records, records * layout->record_width) ||
        !mem_block_reserve(account, &shard->exchange, records * layout->exchange_width))
        return false;
    void *place = (char *)shard->cores.data + shard->layer_count++ * layout->core_width;
    memcpy(place, &core, sizeof core);
    layout->write(shard, place, slots, count, graph->world->size);
    shard->record_count = records;
    shard->occupied_count += count;
    return true;
}

static bool resize_shard(const struct graph *graph, struct shard *shard, const struct shard *sizes)
{
    const struct layout *layout = graph->layout;
    struct mem_account *account = &graph->world->tracker.graph;
    return mem_block_resize(account, &shard->cores, sizes->layer_count * layout->core_width) &&
           mem_block_resize(account, &shard->records, sizes->record_count * layout->record_width) &&
           mem_block_resize(account, &shard->exchange,
                            sizes->record_count * layout->exchange_width) &&
           mem_block_resize(account, &shard->endpoints, sizes->endpoint_count * sizeof(uint32_t)) &&
           mem_block_resize(account, &shard->scaled, sizes->scaled_count * sizeof(uint32_t)) &&
           mem_block_resize(account, &shard->powers, sizes->scaled_count * sizeof(uint8_t)) &&
           mem_block_resize(account, &shard->sources,
                            sizes->source_count * sizeof(struct graph_source)) &&
           mem_block_resize(account, &shard->sinks, sizes->sink_count * sizeof(uint32_t));
}

static uint64_t work_below(const struct graph *graph, size_t layer)
{
    uint64_t work = 0;
    for (uint32_t local = 0; local < graph->world->partitions; local++)
        work += graph_core(graph, local, layer)->first_endpoint +
                graph_core(graph, local, layer)->first_scaled;
    return work;
}

/* The entries of `list` hold a node above `shift` bits. */
static uint32_t count_nodes(uint32_t count, const uint32_t *list, size_t length, unsigned shift)
{
    for (size_t i = 0; i < length; i++)
        count = list[i] >> shift < count ? count : (list[i] >> shift) + 1;
    return count;
}

void graph_find_middle(struct graph *graph)
{
    struct graph_counts counts = graph_count(graph);
    uint64_t half = (uint64_t)(counts.endpoints + counts.scalings) / 2;
    while (graph->middle + 1 < graph_shard(graph, 0)->layer_count &&
           work_below(graph, graph->middle) < half)
        graph->middle++;
    for (uint32_t local = 0; graph->middle > 0 && local < graph->world->partitions; local++) {
        struct shard *shard = graph_shard(graph, local);
        const struct layer_core *core = graph_core(graph, local, graph->middle);
        uint32_t count = count_nodes(0, shard->sinks.data, shard->sink_count, 1);
        count = count_nodes(count, shard->scaled.data, core->first_scaled, 0);
        /* The endpoints of a transfer have one more flag, so they count too many. */
        count = count_nodes(count, shard->endpoints.data, core->first_endpoint, 1);
        shard->middle_node_count = count < shard->node_count ? count : shard->node_count;
    }
}

bool graph_trim(const struct graph *graph, uint32_t local)
{
    return resize_shard(graph, graph_shard(graph, local), graph_shard(graph, local));
}

void graph_release(struct graph *graph)
{
    for (uint32_t local = 0; local < graph->shards.bytes / sizeof(struct shard); local++)
        resize_shard(graph, graph_shard(graph, local), &(struct shard){0});
    mem_block_release(&graph->world->tracker.scratch, &graph->shards);
    graph->middle = 0;
}

struct graph_counts graph_count(const struct graph *graph)
{
    const struct layout *layout = graph->layout;
    struct graph_counts counts = {0};
    for (uint32_t local = 0; local < graph->world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        size_t indices = shard->endpoint_count + shard->scaled_count + shard->sink_count;
        counts.payload_bytes +=
            (int64_t)(indices * sizeof(uint32_t) + shard->scaled_count * sizeof(uint8_t) +
                      shard->source_count * sizeof(struct graph_source));
        counts.slot_record_bytes += (int64_t)(shard->record_count * layout->record_width);
        counts.layer_core_bytes += (int64_t)(shard->layer_count * layout->core_width);
        counts.exchange_layout_bytes += (int64_t)(shard->record_count * layout->exchange_width);
        counts.slots += (int64_t)(shard->layer_count * graph->world->size);
        counts.occupied_slots += (int64_t)shard->occupied_count;
        counts.layer_cores += (int64_t)shard->layer_count;
        counts.endpoints += (int64_t)shard->endpoint_count;
        counts.scalings += (int64_t)shard->scaled_count;
        counts.nodes += shard->node_count;
        counts.middle_nodes += shard->middle_node_count;
    }
    return counts;
}
