/* `evenarm doctor --site`: a short Slurm job that tries a site file.
 *
 *     site_probe.c     submits the job and waits for it
 *     site_nodes.c     in the job: the modules, the size of a node, and the shared folders
 *     site_launches.c  in the job: the launcher, its wrappers, and an MPI program
 *
 * The job's folder holds the site file as site.yaml. The job writes its checks to checks.json
 * there.
 */
#ifndef EVENARM_HARNESS_DOCTOR_SITE_PROBE_H
#define EVENARM_HARNESS_DOCTOR_SITE_PROBE_H

#include "harness/doctor/doctor.h"
#include "schemas/site/site.h"

#include <stdio.h>

/* Submits the job from a new folder under `parent`, waits, and adds what it found to `results`. The
 * folder is removed unless a check failed. False if no answer came, as after Ctrl-C. */
bool site_probe_submit(const struct site *site, const char *parent, FILE *messages,
                       struct doctor_checks *results, struct error *error);

/* The job's work. */
bool site_probe_work(const char *folder, FILE *messages, struct error *error);

/* What the checks inside the job share. */
struct site_probe {
    const struct site *site;
    const char *folder; /* absolute */
    int nodes;          /* that the job was granted */
    int ranks_per_node;
    FILE *messages;
    struct doctor_checks *results;
    struct arena *arena; /* that of `results` */
};

void site_probe_check_modules(const struct site_probe *probe);
void site_probe_check_node(const struct site_probe *probe);

/* False if some node cannot use the probe's folder or evenarm, so that no launch could work. */
bool site_probe_check_folders(const struct site_probe *probe);

void site_probe_check_launches(const struct site_probe *probe);

#endif
