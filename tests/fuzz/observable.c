/* Sums of terms, in both bases. An accepted term must read back from its own text. */
#include "engine/input/load.h"
#include "engine/problem/problem.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static void read_back(struct problem *problem, struct term term)
{
    struct error error;
    struct buffer text = {0};
    struct term again;
    term_format(problem->basis, problem->bits + term.first, term.count, &text);
    if (!term_parse(problem, buffer_text(&text), &again, &error) || again.count != term.count ||
        memcmp(problem->bits + term.first, problem->bits + again.first,
               term.count * sizeof *problem->bits) != 0)
        abort();
    buffer_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = text_decode(data, size, "fuzz", NULL, &error);
    for (enum basis basis = BASIS_PAULI; text && basis <= BASIS_MAJORANA; basis++) {
        struct problem *problem = problem_create(basis, size % 2 ? PROBLEM_MAX_SITES : 3, &error);
        if (problem && observable_parse(problem, text, "fuzz", &error))
            for (size_t i = 0; i < problem->observable_count; i++)
                read_back(problem, problem->observable[i].term);
        problem_destroy(problem);
    }
    free(text);
    return 0;
}
