/* What the library's files share. */
#ifndef EVENARM_ENGINE_API_HANDLES_H
#define EVENARM_ENGINE_API_HANDLES_H

#include "engine/api/evenarm-engine.h"
#include "engine/problem/problem.h"

struct evenarm_problem {
    struct problem *inner;
};

/* Returns `ok`, and if it is false copies `cause` to the caller's `error`. */
bool api_return(bool ok, const struct error *cause, struct evenarm_error *error);

/* problem_repeat(), for a number that the caller gave. */
bool api_repeat(struct problem *problem, size_t steps, struct error *error);

/* The context of api_visit_term(), which gives a term to the caller's visitor as text. */
struct api_visit {
    evenarm_term_visitor *visit; /* NULL once it has returned false */
    void *context;
    enum basis basis;
    struct buffer term;
};

bool api_visit_term(const uint16_t *bits, uint32_t count, double coeff, void *context,
                    struct error *error);

#endif
