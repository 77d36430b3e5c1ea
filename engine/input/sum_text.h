/* Sums of terms as people type them, and as OpenFermion, PennyLane and Cirq print them. A function
 * that returns false has filled `error`, and has moved `*text` to the fault. */
#ifndef EVENARM_ENGINE_INPUT_SUM_TEXT_H
#define EVENARM_ENGINE_INPUT_SUM_TEXT_H

#include "engine/problem/fermion.h"

enum {
    SUM_MAX_DEPTH = 50,
    SUM_MAX_PRODUCT_FACTORS = 10000000, /* made by multiplying brackets out, in one text */
};

/* Adds to the observable, and on failure may have added a part. */
bool sum_text_scan(struct problem *problem, const char **text, struct error *error);

/* Adds `coeff` times a sum of fermionic products to `sum`. */
bool sum_text_scan_fermions(struct problem *problem, const char **text, double complex coeff,
                            struct fermion_sum *sum, struct error *error);

/* Reads "0.5", "2j" or "0.5+0j", with NumPy's blanks in "2.  +0.j". NULL if there is no number. */
const char *complex_scan(const char *text, double complex *value);

/* Refuses a coefficient of an observable's term that is not real or not finite. */
bool coeff_check(double complex coeff, struct error *error);

#endif
