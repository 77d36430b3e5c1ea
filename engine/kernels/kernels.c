#include "engine/kernels/kernels.h"

#include "engine/kernels/set.h"

static const struct kernels kernels_portable = {
    "portable", INSTRUCTIONS_PORTABLE, set_index, set_offer, set_accept, set_count};

/* Lists the kernels that this processor runs, slowest first. */
static size_t list_supported(const struct kernels **list)
{
    size_t count = 0;
    list[count++] = &kernels_portable;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("popcnt"))
        return count;
    list[count++] = &kernels_avx2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vpopcntdq") &&
        __builtin_cpu_supports("gfni"))
        list[count++] = &kernels_avx512;
#endif
    return count;
}

const struct kernels *kernels_choose(const char *name, struct error *error)
{
    const struct kernels *list[INSTRUCTION_SET_COUNT];
    size_t count = list_supported(list);
    for (size_t i = count; i-- > 0;)
        if (!name || strcmp(name, list[i]->name) == 0)
            return list[i];
    error_format(error, STATUS_BAD_INPUT,
                 "there are no kernels \"%s\" for this processor; of portable, avx2 and avx512, it "
                 "runs those up to %s",
                 name, list[count - 1]->name);
    return NULL;
}
