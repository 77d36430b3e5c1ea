/* Non-blocking messages of any length between ranks. Start several, compute meanwhile, and then
 * call exchange_finish(). Both ends must know a message's length beforehand, and keep its buffer
 * until it is finished. */
#ifndef EVENARM_ENGINE_RUNTIME_EXCHANGE_H
#define EVENARM_ENGINE_RUNTIME_EXCHANGE_H

#include "engine/runtime/world.h"

struct exchange {
    struct world *world;
    struct mem_block requests;
    int count;
};

/* Reserves the MPI requests for messages of `bytes` in all. Only this can fail, so pass its result
 * to world_agree() before starting any message. */
bool exchange_reserve(struct exchange *exchange, size_t bytes);

void exchange_send(struct exchange *exchange, uint32_t rank, const void *data, size_t bytes);
void exchange_receive(struct exchange *exchange, uint32_t rank, void *data, size_t bytes);
void exchange_finish(struct exchange *exchange);

/* Collective. An all-to-all with `bytes` for each rank in `sent` and in `received`. */
void exchange_sizes(const struct exchange *exchange, const void *sent, void *received,
                    size_t bytes);

void exchange_release(struct exchange *exchange);

#endif
