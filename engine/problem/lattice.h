/* The sites and bonds that a model lives on. */
#ifndef EVENARM_ENGINE_PROBLEM_LATTICE_H
#define EVENARM_ENGINE_PROBLEM_LATTICE_H

#include "schemas/util/error.h"

#include <stddef.h>
#include <stdint.h>

struct bond {
    uint32_t low;
    uint32_t high;
};

struct lattice {
    uint32_t sites;
    uint32_t columns;   /* of a chain or grid; else 0 */
    struct bond middle; /* a bond near the centre */
    struct bond *bonds; /* free() them */
    size_t bond_count;
};

/* "heavy-hex" is IBM's 127-qubit Eagle, "60" a chain, and "8x8" a grid numbered row by row. The
 * ends are open. */
bool lattice_parse(struct lattice *lattice, const char *text, struct error *error);

#endif
