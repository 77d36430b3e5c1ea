/* Measures, during one propagation, the memory that each gate would add to the tape, the graph and
 * the gradient of a segment. From that it places the cuts between segments, and bounds the memory
 * of a gradient with checkpoints there. A cut is given as the number of gates applied before it. */
#ifndef EVENARM_ENGINE_GRAPH_SURVEY_H
#define EVENARM_ENGINE_GRAPH_SURVEY_H

#include "engine/graph/graph.h"

/* Starts as {0}. */
struct survey {
    struct propagation observed; /* as it was before survey_begin() */
    const struct layout *layout;
    bool finished;
    size_t gate_count;
    size_t rows;            /* on this rank, after the last gate */
    struct mem_block gates; /* what was measured after each, in the order of application */
};

/* Makes a propagation that has new tapes report to the survey. With `keep_tapes`, a rank keeps its
 * tapes until they near its memory limit. On failure the memory tracker has the cause. */
bool survey_begin(struct survey *survey, struct propagation *propagation,
                  const struct layout *layout, bool keep_tapes);

/* Collective. Call after the propagation. Returns whether every rank still has its tapes. */
bool survey_end(struct survey *survey);

void survey_release(struct survey *survey);

/* The rest need a finished survey, and give the same on every rank. */

/* `wanted`, or fewer if the circuit has no room for that many. */
size_t survey_most_cuts(const struct survey *survey, size_t wanted);

/* Gives the segments about equal memory. */
void survey_place_cuts(const struct survey *survey, size_t count, size_t *cuts);

/* The most bytes that a rank allocates for `count` checkpoints and a gradient with them. */
double survey_need(const struct survey *survey, size_t count);

#endif
