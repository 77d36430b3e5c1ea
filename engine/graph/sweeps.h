/* The inner loops of a replay.
 *
 * Going forward a node is one double. Going back it is a `dual`: its value and the derivative of
 * the energy by it, side by side, since a rotation is undone on both in the same way. Nothing is
 * divided by a cosine, which may be zero: pairs are rotated back, and lone nodes had their values
 * saved. */
#ifndef EVENARM_ENGINE_GRAPH_SWEEPS_H
#define EVENARM_ENGINE_GRAPH_SWEEPS_H

#include "engine/graph/graph.h"

typedef double dual __attribute__((vector_size(16), aligned(8), may_alias));

struct rotation_terms {
    double cos;
    double sin[2]; /* by NODE_NEGATIVE */
};

/* The powers of one cosine, and their derivatives by it. */
struct powers {
    double values[MAX_PENDING_SCALES + 1];
    double slopes[MAX_PENDING_SCALES + 1];
};

/* Some endpoints, and the nodes of their partition. */
struct ends {
    double *nodes;
    const uint32_t *list;
};

enum {
    NODES_AHEAD = 64
};

/* `shift` is the number of flag bits below the node in an entry of the list. */
ALWAYS_INLINE void prefetch_node(struct ends ends, size_t at, size_t count, unsigned shift,
                                 size_t stride)
{
    if (at + NODES_AHEAD < count)
        __builtin_prefetch(ends.nodes + (ends.list[at + NODES_AHEAD] >> shift) * stride, 1);
}

static const double node_signs[] = {1, -1};

/* `stride` is the number of doubles in a node. `saved` is NULL unless that is 2. */
ALWAYS_INLINE void scale_forward(const struct powers *powers, struct ends ends,
                                 const uint8_t *exponents, size_t count, size_t stride,
                                 double *saved)
{
    for (size_t i = 0; i < count; i++) {
        prefetch_node(ends, i, count, 0, stride);
        double *node = ends.nodes + ends.list[i] * stride;
        if (stride == 2)
            saved[i] = *node;
        *node *= powers->values[exponents[i]];
    }
}

ALWAYS_INLINE void rotate_forward(struct rotation_terms rotation, struct ends one,
                                  struct ends other, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        prefetch_node(one, i, count, 1, stride);
        prefetch_node(other, i, count, 1, stride);
        double *first = one.nodes + (one.list[i] >> 1U) * stride;
        double *second = other.nodes + (other.list[i] >> 1U) * stride;
        double sin = rotation.sin[one.list[i] & NODE_NEGATIVE];
        double a = *first;
        double b = *second;
        *first = rotation.cos * a + sin * b;
        *second = rotation.cos * b - sin * a;
    }
}

/* Copies the endpoints' nodes into a message. */
ALWAYS_INLINE void pack_forward(struct ends ends, unsigned shift, size_t count, size_t stride,
                                double *message)
{
    for (size_t i = 0; i < count; i++) {
        prefetch_node(ends, i, count, shift, stride);
        __builtin_prefetch(message + i + NODES_AHEAD, 1);
        message[i] = ends.nodes[(ends.list[i] >> shift) * stride];
    }
}

ALWAYS_INLINE void pack_back(struct ends ends, unsigned shift, size_t count, dual *message)
{
    for (size_t i = 0; i < count; i++) {
        prefetch_node(ends, i, count, shift, 2);
        __builtin_prefetch(message + i + NODES_AHEAD, 1);
        message[i] = ((const dual *)ends.nodes)[ends.list[i] >> shift];
    }
}

/* One end of pairs whose other ends came from another rank. */
ALWAYS_INLINE void rotate_half_forward(struct rotation_terms rotation, struct ends ends,
                                       const double *facing, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        double *node = ends.nodes + (ends.list[i] >> 1U) * stride;
        *node = rotation.cos * *node + rotation.sin[ends.list[i] & NODE_NEGATIVE] * facing[i];
    }
}

/* Returns these nodes' part of the derivative by the layer's cosine. The two rotations below return
 * their part of the derivative by its angle. */
ALWAYS_INLINE double scale_back(const struct powers *powers, struct ends ends,
                                const uint8_t *exponents, size_t count, const double *saved)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_node(ends, i, count, 0, 2);
        dual *node = (dual *)ends.nodes + ends.list[i];
        sum += powers->slopes[exponents[i]] * saved[i] * (*node)[1];
        *node = (dual){saved[i], powers->values[exponents[i]] * (*node)[1]};
    }
    return sum;
}

ALWAYS_INLINE double rotate_back(struct rotation_terms rotation, struct ends one, struct ends other,
                                 size_t count)
{
    dual sum = {0, 0};
    for (size_t i = 0; i < count; i++) {
        prefetch_node(one, i, count, 1, 2);
        prefetch_node(other, i, count, 1, 2);
        dual *first = (dual *)one.nodes + (one.list[i] >> 1U);
        dual *second = (dual *)other.nodes + (other.list[i] >> 1U);
        uint32_t negative = one.list[i] & NODE_NEGATIVE;
        dual a = *first;
        dual b = *second;
        sum += node_signs[negative] * a * (dual){b[1], b[0]};
        *first = rotation.cos * a - rotation.sin[negative] * b;
        *second = rotation.cos * b + rotation.sin[negative] * a;
    }
    return sum[1] - sum[0];
}

ALWAYS_INLINE double rotate_half_back(struct rotation_terms rotation, struct ends ends,
                                      const dual *facing, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        dual *node = (dual *)ends.nodes + (ends.list[i] >> 1U);
        uint32_t negative = ends.list[i] & NODE_NEGATIVE;
        sum += node_signs[negative] * (*node)[1] * facing[i][0];
        *node = rotation.cos * *node - rotation.sin[negative] * facing[i];
    }
    return sum;
}

/* One end of a transfer of this `share`, where `facing` is the node at the other end. Going back,
 * the receiving end's value is restored, and the giving end takes its share of the derivative. */
ALWAYS_INLINE void transfer_end(double share, uint32_t endpoint, double *node, const double *facing,
                                bool back)
{
    share *= node_signs[endpoint & NODE_NEGATIVE];
    if (!(endpoint & NODE_GIVES))
        node[0] += (back ? -share : share) * facing[0];
    else if (back)
        node[1] += share * facing[1];
}

#endif
