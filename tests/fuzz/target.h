/* What every fuzz target defines. It returns 0, and aborts on a broken invariant. */
#ifndef EVENARM_TESTS_FUZZ_TARGET_H
#define EVENARM_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
