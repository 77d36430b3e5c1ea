/* What is known of shells and other interpreters: their names, and their options. */
#ifndef EVENARM_HARNESS_MEASURE_INTERPRETERS_H
#define EVENARM_HARNESS_MEASURE_INTERPRETERS_H

#include "harness/process/words.h"

/* Whether the file's name is one of `names`, which end in NULL. A version at the end of the name,
 * as in "python3.11", is ignored. */
bool program_is_one_of(const char *path, const char *const *names);

/* Whether this is the name or path of a shell, of Python, or of another interpreter. */
bool program_is_interpreter(const char *name);

/* Reads an interpreter's command line. Adds to `scripts` the words that may name a script: the
 * first operand, and the values of options that load code. Returns a shell's -c line, or NULL. */
const char *interpreter_read(const char *const *argv, struct words *scripts);

#endif
