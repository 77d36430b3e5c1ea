/* Products of fermionic operators as OpenFermion writes them, and FCIDUMP files. */
#ifndef EVENARM_ENGINE_INPUT_FERMION_TEXT_H
#define EVENARM_ENGINE_INPUT_FERMION_TEXT_H

#include "engine/problem/fermion.h"

/* The next two move `*text` past what they read, or on failure to the fault. */

/* Reads "3^ 0", in which '^' marks a creation operator. */
bool ladders_scan(const struct problem *problem, const char **text, struct ladder_product *product,
                  struct error *error);

/* Reads the Majorana operators "0, 1, 6", and adds their plain product to `sum`. */
bool majoranas_scan(const struct problem *problem, const char **text, double complex coeff,
                    struct fermion_sum *sum, struct error *error);

/* Like ladders_scan(), for a text that holds one product and nothing else. */
bool ladders_parse(const struct problem *problem, const char *text, struct ladder_product *product,
                   struct error *error);

/* Adds `coeff` times one product, "0^ 1", or times a sum, "[0^ 1] + [1^ 0]". */
bool fermion_parse(struct problem *problem, const char *text, double complex coeff,
                   struct fermion_sum *sum, struct error *error);

bool fcidump_is_text(const char *text);

/* Adds the Hamiltonian to the observable. Orbital i, from 0, has the sites 2i (up) and 2i + 1. */
bool fcidump_parse(struct problem *problem, const char *text, const char *name,
                   struct error *error);

#endif
