/* Evolved operators that are too large for observable_load() to hold as one text. */
#ifndef EVENARM_ENGINE_INPUT_OPERATOR_TEXT_H
#define EVENARM_ENGINE_INPUT_OPERATOR_TEXT_H

#include "engine/problem/problem.h"

#define OPERATOR_TEXT_MARK "# evenarm.operator/1 "

/* Whether the file starts with the mark, and is larger than PROBLEM_MAX_FILE_BYTES. */
bool operator_text_is_large(const char *path);

/* Adds one term for each line to the observable, or on failure leaves that as it was. */
bool operator_text_load(struct problem *problem, const char *path, struct error *error);

#endif
