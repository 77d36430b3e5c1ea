/* The small text files in which Linux describes itself, under /proc, /sys and /etc. */
#ifndef EVENARM_HARNESS_MEASURE_SYSTEM_FILE_H
#define EVENARM_HARNESS_MEASURE_SYSTEM_FILE_H

#include "schemas/util/arena.h"

/* The rest of the first line that starts with `label`, without its quotes, in `arena`. NULL if
 * there is no such line or file. */
const char *system_file_value(const char *path, const char *label, struct arena *arena);

#endif
