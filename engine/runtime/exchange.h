/* Messages of any length between ranks, started together and finished later, so that work can go on
 * while they travel. Both ends of a message know its length beforehand. */
#ifndef EVENARM_ENGINE_RUNTIME_EXCHANGE_H
#define EVENARM_ENGINE_RUNTIME_EXCHANGE_H

#include "engine/runtime/world.h"

struct exchange {
    struct world *world;
    struct mem_block requests;
    int count;
};

/* Makes room to send and receive `bytes` in all. Agree on this before starting anything: from then
 * on nothing can fail. */
bool exchange_reserve(struct exchange *exchange, size_t bytes);

void exchange_send(struct exchange *exchange, uint32_t rank, const void *data, size_t bytes);
void exchange_receive(struct exchange *exchange, uint32_t rank, void *data, size_t bytes);
void exchange_finish(struct exchange *exchange);

/* Collective. Gives each rank `bytes` from `sent`, and takes as many from it into `received`. */
void exchange_sizes(const struct exchange *exchange, const void *sent, void *received,
                    size_t bytes);

void exchange_release(struct exchange *exchange);

#endif
