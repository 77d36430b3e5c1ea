/* Tells the user how far a run is: one line that rewrites itself on a terminal, and in a log a line
 * now and then. */
#ifndef EVENARM_HARNESS_RUN_PROGRESS_H
#define EVENARM_HARNESS_RUN_PROGRESS_H

#include "schemas/util/error.h"

#include <stdio.h>

struct progress {
    FILE *stream;
    bool terminal;
    bool line_open;
    bool open_ended; /* `reps: auto`, so `total` is a cap */
    size_t total;    /* launches */
    size_t done;
    double began;
    double shown;
};

struct progress progress_start(FILE *stream, size_t total, bool open_ended);

/* Before a launch. `cell` is NULL if the campaign has only one; `rep` counts from 0. */
void progress_show(struct progress *progress, const char *cell, int rep, int reps, const char *arm);

/* A message on lines of its own; the final "\n" is added. */
void progress_say(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes the line off a terminal. */
void progress_clear(struct progress *progress);

#endif
