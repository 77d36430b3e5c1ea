/* The git refs that `evenarm ab --refs` names. */
#ifndef EVENARM_HARNESS_CLI_REFS_H
#define EVENARM_HARNESS_CLI_REFS_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* Reads "A,B,C", "A..B", or "A...B", which starts from where B left A. As in git, an end that is
 * left out is HEAD. With `stack`, a range also gives each commit between its ends, along first
 * parents. Asks git, in the working directory, only for those last two. */
bool refs_expand(const char *text, bool stack, struct arena *arena, struct text_list *refs,
                 struct error *error);

#endif
