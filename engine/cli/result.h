/* The outcome of a command: an evenarm.result/1 for programs, and a summary for people. */
#ifndef EVENARM_ENGINE_CLI_RESULT_H
#define EVENARM_ENGINE_CLI_RESULT_H

#include "engine/cli/request.h"

/* A result whose config describes the request and the problem, and whose metrics are empty.
 * Release it with json_decref(). */
json_t *result_create(const struct request *request, const struct problem *problem);

/* A new JSON array, with null for a value that is not finite. */
json_t *result_reals(const double *values, size_t count);

/* Adds "max_weight" and "min_coeff" to `object`, null where there is no limit. */
void result_set_limits(json_t *object, struct truncation limits);

/* Both refuse a path that cannot be written, so that a run fails before its work is done. */
bool result_check_paths(const struct request *request, struct error *error);
bool result_check_path(const char *path, struct error *error);

/* Whether --json or EVENARM_RESULT is set. */
bool result_is_wanted(const struct request *request);

/* Adds how each metric is reduced over the ranks, and writes the result to --json and to
 * EVENARM_RESULT, where they are set. Every metric must be one of core_metrics. */
bool result_write(const struct request *request, json_t *result, struct error *error);

/* Prints the values, then the other metrics, on standard output. */
void result_print(const json_t *result, const struct problem *problem);

#endif
