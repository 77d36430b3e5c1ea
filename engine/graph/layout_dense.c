/* A narrow record for every slot of the world, found by its position. Nothing is kept of the
 * exchange. Being so plain, it is the oracle for the sparse layout. The record has the 16 bytes
 * that it had in the study that these layouts model. */
#include "engine/graph/graph.h"

struct dense_record {
    uint64_t begin; /* among the shard's endpoints */
    uint64_t end;
};

static void write_dense(struct shard *shard, void *core, const struct slot *slots, uint32_t count,
                        uint32_t world_size)
{
    struct dense_record *records = (struct dense_record *)shard->records.data + shard->record_count;
    uint64_t end = ((const struct layer_core *)core)->first_endpoint;
    for (uint32_t partner = 0, next = 0; partner < world_size; partner++) {
        records[partner].begin = end;
        if (next < count && slots[next].partner == partner)
            end += slots[next++].count;
        records[partner].end = end;
    }
}

static uint32_t read_dense(const struct shard *shard, const void *core, size_t layer,
                           uint32_t world_size, struct slot *slots)
{
    (void)core;
    const struct dense_record *records =
        (const struct dense_record *)shard->records.data + layer * world_size;
    uint32_t count = 0;
    for (uint32_t partner = 0; partner < world_size; partner++) {
        slots[count] =
            (struct slot){partner, (uint32_t)(records[partner].end - records[partner].begin)};
        count += slots[count].count > 0;
    }
    return count;
}

const struct layout layout_dense = {
    .name = "dense",
    .core_width = sizeof(struct layer_core),
    .record_width = sizeof(struct dense_record),
    .write = write_dense,
    .read = read_dense,
    .records_every_slot = true,
};
