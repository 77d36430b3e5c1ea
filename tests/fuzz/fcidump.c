/* FCIDUMP. Both bases must accept the same files, with the same number of terms. */
#include "engine/input/fermion_text.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static size_t count_terms(const char *text, enum basis basis)
{
    struct error error;
    struct problem *problem = problem_create(basis, 12, &error);
    size_t count =
        problem && fcidump_parse(problem, text, "fuzz", &error) ? problem->observable_count : 0;
    problem_destroy(problem);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = text_decode(data, size, "fuzz", NULL, &error);
    if (text && fcidump_is_text(text) &&
        count_terms(text, BASIS_PAULI) != count_terms(text, BASIS_MAJORANA))
        abort();
    free(text);
    return 0;
}
