/* The files that a command line starts. For `python3 bench.py` or `sh -c './solver < input'`, the
 * first word alone says little about what is measured. */
#ifndef EVENARM_HARNESS_MEASURE_PROGRAMS_H
#define EVENARM_HARNESS_MEASURE_PROGRAMS_H

#include "harness/measure/interpreters.h"
#include "harness/process/environment.h"
#include "schemas/util/arena.h"

#define PROGRAMS_LIMIT 16

struct programs {
    const char *paths[PROGRAMS_LIMIT]; /* absolute and distinct; the first is argv[0]'s */
    size_t count;
    bool has_later; /* a shell line goes on after its first pipeline */
};

/* A shell line's first commands may create the programs of its later ones, which can therefore be
 * found only after it has run. */
enum programs_reach {
    PROGRAMS_FIRST, /* the first pipeline, after any `cd` */
    PROGRAMS_ALL,
};

/* Finds argv[0] and, from there: a script's interpreter, an interpreter's script, the commands of a
 * shell line, and the program behind `env`, `nice` and their like. The paths live
 * in `arena`. It is bad input if argv[0] cannot be run. */
bool programs_find(const char *const *argv, const struct environment *environment,
                   const char *directory, enum programs_reach reach, struct arena *arena,
                   struct programs *programs, struct error *error);

/* A static program for which the arm or its command line sets LD_PRELOAD, if no dynamic program
 * gets a preload too; else NULL. Shells, and `env` and its like, do not count. */
const char *programs_ignoring_preload(const char *const *argv,
                                      const struct environment *environment, const char *directory,
                                      struct arena *arena);

/* Whether the file holds machine code. */
bool program_is_compiled(const char *path);

/* Whether it holds machine code that needs no loader. */
bool program_is_static(const char *path);

#endif
