/* Durations as Slurm writes them. */
#ifndef EVENARM_SCHEMAS_UTIL_SLURM_TIME_H
#define EVENARM_SCHEMAS_UTIL_SLURM_TIME_H

#include "schemas/util/number.h"

#define SLURM_UNLIMITED INT64_MAX

/* Reads M, M:S, H:M:S, D-H, D-H:M, D-H:M:S, or a word for no limit. So "4:00" is four minutes. */
bool slurm_time_parse(const char *text, int64_t *seconds);

/* "HH:MM:SS" or "D-HH:MM:SS". */
struct number_text slurm_time_format(int64_t seconds);

#endif
