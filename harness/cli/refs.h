/* The value of --refs. */
#ifndef EVENARM_HARNESS_CLI_REFS_H
#define EVENARM_HARNESS_CLI_REFS_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* Expands --refs: "A,B,C", "A..B", or "A...B", which starts at the merge base. As in git, an
 * omitted end is HEAD. With `stack`, a range also gives each commit between its ends, along first
 * parents. */
bool refs_expand(const char *text, bool stack, struct arena *arena, struct text_list *refs,
                 struct error *error);

#endif
