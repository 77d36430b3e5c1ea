/* Makes a failure anywhere in a shell line fail the whole line.
 *
 * `set -e` misses the left of a pipe, the left of && and command substitutions, and many a /bin/sh
 * has no `pipefail`. Another shell would change the line's meaning and its identity. So checks are
 * written into the script just before it runs; records and hashes keep the script as it was. */
#ifndef EVENARM_HARNESS_PROCESS_SHELL_GUARD_H
#define EVENARM_HARNESS_PROCESS_SHELL_GUARD_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

#include <signal.h>

/* A subshell whose status the shell would discard reports a failure by killing the shell with this
 * signal, so the shell must not inherit it as ignored. */
#define SHELL_GUARD_SIGNAL SIGUSR2

/* For {"/bin/sh", "-c", script}, returns a copy in `arena` with checks in the script. Returns any
 * other `argv`, or one that needs no checks, as it is. The checks pass 0 and `exit_codes`. */
const char *const *shell_guard(const char *const *argv, struct text_list exit_codes,
                               struct arena *arena);

/* Whether a check is why `argv`, with or without its checks, was killed by `signal`. */
bool shell_guard_fired(const char *const *argv, int signal);

#endif
