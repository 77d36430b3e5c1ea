#include "engine/propagate/tally.h"

void tally_forget_rows(struct shard_tally *tally)
{
    if (tally->pending.data)
        memset(tally->pending.data, 0, tally->pending.bytes);
    tally->scaling_steps = 0;
}

/* A row has one scaling for each stretch of a run in which it is scaled but not rotated. */
bool tally_step(struct shard_tally *tally, struct mem_account *account, struct tallied_step step)
{
    tally->counts.endpoints += step.endpoint_count;
    /* A shard splits a scaling only after this many steps, to keep its power within a byte. */
    if (step.run != tally->run || tally->scaling_steps > MAX_PENDING_SCALES / 2)
        tally_forget_rows(tally);
    tally->run = step.run;
    if (!step.scaled)
        return true;
    size_t bytes = words_for((size_t)step.rows_before + step.endpoint_count) * sizeof(uint64_t);
    if (bytes > tally->pending.bytes &&
        !mem_block_extend(account, &tally->pending, mem_block_room(bytes)))
        return false;
    uint64_t *pending = tally->pending.data;
    for (uint32_t i = 0; i < step.endpoint_count; i++)
        bit_set(pending, step.endpoints[i] >> ENDPOINT_ROW_SHIFT);
    uint64_t scalings = 0;
    for (size_t word = 0; word < words_for(step.rows_before); word++) {
        scalings += ones(step.scaled[word] & ~pending[word]);
        pending[word] |= step.scaled[word];
    }
    for (uint32_t i = 0; i < step.endpoint_count; i++)
        bit_clear(pending, step.endpoints[i] >> ENDPOINT_ROW_SHIFT);
    tally->counts.scalings += scalings;
    tally->scaling_steps++;
    return true;
}
