/* Environment modules (Lmod or Tcl), loaded in a shell of their own. */
#ifndef EVENARM_HARNESS_PROCESS_MODULES_H
#define EVENARM_HARNESS_PROCESS_MODULES_H

#include "schemas/util/arena.h"
#include "schemas/util/error.h"
#include "schemas/util/text.h"

/* Gives what `module load` of each module changes in our environment, as a list for
 * environment_apply(), in `arena`. No modules start no shell. A failed load is bad input. */
bool modules_load(struct text_list modules, struct arena *arena, struct text_list *changes,
                  struct error *error);

#endif
