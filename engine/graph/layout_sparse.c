/* Records for occupied slots only. Where a slot's endpoints start is the running sum of the counts
 * before it, and the layer core grows by the extent of its records. */
#include "engine/graph/graph.h"

struct sparse_core {
    struct layer_core common;
    uint64_t first_record;
    uint64_t record_count;
};

struct sparse_record {
    uint32_t count;
    uint16_t partner; /* a world has at most 2^16 partitions */
} __attribute__((packed, aligned(2)));

static void write_sparse(struct shard *shard, void *core, const struct slot *slots, uint32_t count,
                         uint32_t world_size)
{
    (void)world_size;
    struct sparse_core *layer = core;
    struct sparse_record *records = shard->records.data;
    layer->first_record = shard->record_count;
    layer->record_count = count;
    for (uint32_t i = 0; i < count; i++)
        records[shard->record_count + i] =
            (struct sparse_record){slots[i].count, (uint16_t)slots[i].partner};
}

static uint32_t read_sparse(const struct shard *shard, const void *core, size_t layer,
                            uint32_t world_size, struct slot *slots)
{
    (void)layer;
    (void)world_size;
    const struct sparse_core *own = core;
    const struct sparse_record *records = shard->records.data;
    for (size_t i = 0; i < own->record_count; i++) {
        struct sparse_record record = records[own->first_record + i];
        slots[i] = (struct slot){record.partner, record.count};
    }
    return (uint32_t)own->record_count;
}

const struct layout layout_sparse = {
    .name = "sparse",
    .core_width = sizeof(struct sparse_core),
    .record_width = sizeof(struct sparse_record),
    .write = write_sparse,
    .read = read_sparse,
};
