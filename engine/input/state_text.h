/* An initial state, as users type it. */
#ifndef EVENARM_ENGINE_INPUT_STATE_TEXT_H
#define EVENARM_ENGINE_INPUT_STATE_TEXT_H

#include "engine/problem/problem.h"

/* Replaces the state with the sites of a list such as "0,2,8-11", whose items may also be "even",
 * "odd", "all" or "none". After a failure the state is undefined. */
bool state_text_assign(struct problem *problem, const char *text, struct error *error);

#endif
