/* The files through which the harness and the ranks, on any host, communicate. The harness writes
 * one rank spec (order.json) into the launch's folder, and each `evenarm rank` writes a report
 * there. The files are removed after the launch. */
#ifndef EVENARM_HARNESS_LAUNCH_RANK_FILES_H
#define EVENARM_HARNESS_LAUNCH_RANK_FILES_H

#include "harness/launch/probe.h"
#include "harness/measure/rank.h"

struct rank_files {
    struct rank_spec rank_spec;
    const char *launcher;       /* its kind */
    struct text_list variables; /* to set, since not every launcher passes them to other hosts */
    bool keeps_path; /* a wrapper's PATH, such as an image's, comes before the one in `variables` */
    struct text_list counters;        /* the events to count, if any */
    json_t *digests;                  /* what the harness has hashed already; may be NULL */
    const struct launch_probe *probe; /* or NULL */
};

/* Makes the spec's folder and writes order.json there. */
bool rank_files_write_spec(const struct rank_files *files, struct error *error);

/* The texts live in `arena`; the caller releases `digests`. */
bool rank_files_read_spec(const char *folder, struct arena *arena, struct rank_files *files,
                          struct error *error);

bool rank_files_write_report(const char *folder, const struct record *report, struct error *error);

/* False if the rank left none that can be read. */
bool rank_files_read_report(const char *folder, int rank, struct arena *arena,
                            struct record *report);

#endif
