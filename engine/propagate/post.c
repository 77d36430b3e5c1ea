#include "engine/propagate/post.h"

#include <string.h>

/* The size of one message of offers: a label for each batch, then all their offers. */
struct parcel {
    uint64_t batches;
    uint64_t offers;
};

struct label {
    uint16_t from;
    uint16_t to;
    uint32_t count;
};

/* The places in `mail` that belong to one message. */
struct cursor {
    struct label *labels;
    char *offers;
    double *replies;
};

bool post_init(struct post *post, struct world *world, const struct shape *shape)
{
    *post = (struct post){.world = world, .shape = shape, .exchange.world = world};
    size_t count = 2 * (size_t)world->ranks;
    return block_zeroed(&world->ledger.scratch, &post->parcels, count * sizeof(struct parcel)) &&
           block_zeroed(&world->ledger.scratch, &post->cursors, count * sizeof(struct cursor));
}

void post_release(struct post *post)
{
    struct account *scratch = &post->world->ledger.scratch;
    exchange_release(&post->exchange);
    block_release(scratch, &post->parcels);
    block_release(scratch, &post->cursors);
    block_release(scratch, &post->received);
    block_release(scratch, &post->mail);
}

static size_t message_bytes(const struct post *post, struct parcel parcel)
{
    return parcel.batches * sizeof(struct label) + parcel.offers * offer_bytes(*post->shape);
}

/* Sizes the parcels in both directions and makes room for them. */
static bool weigh(struct post *post, const struct lane *lanes)
{
    struct world *world = post->world;
    struct parcel *parcels = memset(post->parcels.data, 0, post->parcels.bytes);
    for (uint32_t local = 0; local < world->partitions; local++) {
        const struct batch *sent = lanes[local].sent.data;
        for (uint32_t i = 0; i < lanes[local].sent_count; i++) {
            parcels[sent[i].to / world->partitions].batches++;
            parcels[sent[i].to / world->partitions].offers += sent[i].count;
        }
    }
    size_t batches = parcels[world->rank].batches;
    parcels[world->rank] = (struct parcel){0};
    if (world->ranks > 1)
        exchange_sizes(&post->exchange, parcels, parcels + world->ranks, sizeof *parcels);
    size_t bytes = 0;
    for (uint32_t i = 0; i < 2 * world->ranks; i++) {
        bytes += message_bytes(post, parcels[i]) + parcels[i].offers * sizeof(double);
        batches += i >= world->ranks ? parcels[i].batches : 0;
    }
    struct account *scratch = &world->ledger.scratch;
    return block_reserve(scratch, &post->mail, bytes + 1) &&
           block_reserve(scratch, &post->received, (batches + 1) * sizeof(struct batch)) &&
           exchange_reserve(&post->exchange, bytes);
}

static struct cursor *rewind_cursors(const struct post *post)
{
    const struct parcel *parcels = post->parcels.data;
    struct cursor *cursors = post->cursors.data;
    char *next = post->mail.data;
    for (uint32_t i = 0; i < 2 * post->world->ranks; i++) {
        cursors[i].labels = (struct label *)next;
        cursors[i].offers = (char *)(cursors[i].labels + parcels[i].batches);
        cursors[i].replies = (double *)(next + message_bytes(post, parcels[i]));
        next = (char *)(cursors[i].replies + parcels[i].offers);
    }
    return cursors;
}

/* Copies the batches that leave the rank, and points them at where their replies will arrive. */
static void pack(const struct post *post, struct lane *lanes)
{
    const struct world *world = post->world;
    struct cursor *cursors = rewind_cursors(post);
    for (uint32_t local = 0; local < world->partitions; local++) {
        struct batch *sent = lanes[local].sent.data;
        for (uint32_t i = 0; i < lanes[local].sent_count; i++) {
            uint32_t rank = sent[i].to / world->partitions;
            if (rank == world->rank)
                continue;
            struct cursor *cursor = &cursors[rank];
            size_t bytes = sent[i].count * offer_bytes(*post->shape);
            *cursor->labels++ =
                (struct label){(uint16_t)sent[i].from, (uint16_t)sent[i].to, sent[i].count};
            memcpy(cursor->offers, sent[i].offers, bytes);
            sent[i].replies = cursor->replies;
            cursor->offers += bytes;
            cursor->replies += sent[i].count;
        }
    }
}

/* With `sorted` NULL, only counts the batch for its lane. */
static void hand_over(const struct post *post, struct lane *lanes, struct batch batch,
                      struct batch *sorted)
{
    struct lane *lane = &lanes[batch.to - post->world->first];
    if (sorted)
        sorted[(lane->received - sorted) + lane->received_count] = batch;
    lane->received_count++;
}

/* Goes through the batches for this rank by ascending sender. */
static void hand_over_all(const struct post *post, struct lane *lanes, struct batch *sorted)
{
    const struct world *world = post->world;
    const struct parcel *parcels = (struct parcel *)post->parcels.data + world->ranks;
    const struct cursor *cursors = (struct cursor *)post->cursors.data + world->ranks;
    for (uint32_t rank = 0; rank < world->ranks; rank++) {
        struct cursor cursor = cursors[rank];
        for (uint64_t i = 0; i < parcels[rank].batches; i++) {
            struct label label = cursor.labels[i];
            hand_over(
                post, lanes,
                (struct batch){label.from, label.to, label.count, cursor.offers, cursor.replies},
                sorted);
            cursor.offers += label.count * offer_bytes(*post->shape);
            cursor.replies += label.count;
        }
        for (uint32_t local = 0; rank == world->rank && local < world->partitions; local++) {
            const struct batch *sent = lanes[local].sent.data;
            for (uint32_t i = 0; i < lanes[local].sent_count; i++)
                if (sent[i].to - world->first < world->partitions)
                    hand_over(post, lanes, sent[i], sorted);
        }
    }
}

bool post_deliver(struct post *post, struct lane *lanes, struct error *error)
{
    struct world *world = post->world;
    if (!world_agree(world, weigh(post, lanes), error))
        return false;
    pack(post, lanes);
    const struct parcel *parcels = post->parcels.data;
    const struct cursor *cursors = rewind_cursors(post);
    for (uint32_t rank = 0, in = world->ranks; rank < world->ranks; rank++, in++) {
        exchange_receive(&post->exchange, rank, cursors[in].labels,
                         message_bytes(post, parcels[in]));
        exchange_send(&post->exchange, rank, cursors[rank].labels,
                      message_bytes(post, parcels[rank]));
    }
    exchange_finish(&post->exchange);

    hand_over_all(post, lanes, NULL);
    struct batch *next = post->received.data;
    for (uint32_t local = 0; local < world->partitions; local++) {
        lanes[local].received = next;
        next += lanes[local].received_count;
        lanes[local].received_count = 0;
    }
    hand_over_all(post, lanes, post->received.data);
    return true;
}

void post_reply(struct post *post)
{
    const struct parcel *parcels = post->parcels.data;
    const struct cursor *cursors = post->cursors.data;
    for (uint32_t rank = 0, in = post->world->ranks; rank < post->world->ranks; rank++, in++) {
        exchange_receive(&post->exchange, rank, cursors[rank].replies,
                         parcels[rank].offers * sizeof(double));
        exchange_send(&post->exchange, rank, cursors[in].replies,
                      parcels[in].offers * sizeof(double));
    }
}

void post_finish(struct post *post)
{
    exchange_finish(&post->exchange);
}
