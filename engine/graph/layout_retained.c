/* The baseline: each layer keeps a self-describing record for every slot of the world, and beside
 * them the counts and displacements of its exchange, as one would hand them to MPI_Alltoallv.
 * The record has the 32 bytes that it had in the study that these layouts model. */
#include "engine/graph/graph.h"

struct retained_core {
    struct layer_core common;
    uint64_t first_record;
    uint64_t exchange_length;
};

struct retained_record {
    uint64_t partner;
    uint64_t begin; /* among the shard's endpoints */
    uint64_t end;
    uint64_t count;
};

struct retained_exchange {
    uint32_t count;
    uint32_t displacement;
};

static void write_retained(struct shard *shard, void *core, const struct slot *slots,
                           uint32_t count, uint32_t world_size)
{
    struct retained_core *layer = core;
    struct retained_record *records =
        (struct retained_record *)shard->records.data + shard->record_count;
    struct retained_exchange *exchange =
        (struct retained_exchange *)shard->exchange.data + shard->record_count;
    uint32_t length = 0;
    for (uint32_t partner = 0, next = 0; partner < world_size; partner++) {
        uint32_t held = next < count && slots[next].partner == partner ? slots[next++].count : 0;
        uint64_t begin = layer->common.first_endpoint + length;
        records[partner] = (struct retained_record){partner, begin, begin + held, held};
        exchange[partner] = (struct retained_exchange){held, length};
        length += held;
    }
    layer->first_record = shard->record_count;
    layer->exchange_length = length;
}

static uint32_t read_retained(const struct shard *shard, const void *core, size_t layer,
                              uint32_t world_size, struct slot *slots)
{
    (void)layer;
    const struct retained_core *own = core;
    const struct retained_record *records =
        (const struct retained_record *)shard->records.data + own->first_record;
    const struct retained_exchange *exchange =
        (const struct retained_exchange *)shard->exchange.data + own->first_record;
    uint32_t count = 0;
    for (uint32_t i = 0; i < world_size && exchange[i].displacement < own->exchange_length; i++) {
        slots[count] = (struct slot){(uint32_t)records[i].partner, exchange[i].count};
        count += records[i].count > 0;
    }
    return count;
}

const struct layout layout_retained = {
    .name = "retained",
    .core_width = sizeof(struct retained_core),
    .record_width = sizeof(struct retained_record),
    .exchange_width = sizeof(struct retained_exchange),
    .write = write_retained,
    .read = read_retained,
    .records_every_slot = true,
};
