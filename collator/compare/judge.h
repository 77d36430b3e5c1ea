/* From measured comparisons to verdicts. False when memory is short. */
#ifndef EVENARM_COLLATOR_COMPARE_JUDGE_H
#define EVENARM_COLLATOR_COMPARE_JUDGE_H

#include "collator/compare/compare.h"

/* Corrects each family, and gives every comparison its verdict, or the reason that it has none. */
void judge_verdicts(struct comparison_set *set);

/* Sets the noise floors, and writes the notes. */
void judge_notes(struct comparison_set *set, const struct dataset *data);

#endif
