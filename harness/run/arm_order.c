#include "harness/run/arm_order.h"

size_t arm_order_at(size_t arm_count, int rep, size_t position)
{
    size_t rotation = arm_count > 2 ? (size_t)rep / 2 : 0;
    size_t place = rep % 2 ? arm_count - 1 - position : position;
    return (place + rotation) % arm_count;
}
