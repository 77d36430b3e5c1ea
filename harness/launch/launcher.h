/* The programs that start an MPI job's ranks. To add one, add a row to the table in launcher.c. */
#ifndef EVENARM_HARNESS_LAUNCH_LAUNCHER_H
#define EVENARM_HARNESS_LAUNCH_LAUNCHER_H

#include "harness/measure/rank.h"
#include "harness/process/words.h"
#include "schemas/site/site.h"

struct launcher_job {
    int ranks;
    int nodes;     /* 0 leaves the hosts to the launcher */
    bool overlaps; /* evenarm itself runs in a Slurm step, which holds the job's CPUs */
    bool as_root;
    struct text_list arguments; /* the site's, which follow evenarm's and override them */
};

struct launcher {
    const char *kind; /* as in a site file */
    const char *program;
    const char *version_mark; /* what its --version prints, and no other's does */
    /* Adds the arguments that set ranks and nodes, and that leave pinning to evenarm. */
    void (*add_shape)(const struct launcher_job *job, struct words *words);
    /* Reads only this launcher's variables: under mpirun, Slurm's are set but wrong. */
    bool (*find_place)(const struct environment *environment, struct rank_place *place);
};

/* NULL if there is no such kind. "none" stands for a launch with wrappers but without ranks. */
const struct launcher *launcher_find(const char *kind);

/* The launcher whose --version printed `text`, or NULL. */
const struct launcher *launcher_recognise(const char *text);

/* One line for the record, in `arena`, from what a launcher's --version printed. */
const char *launcher_version(const char *text, struct arena *arena);

/* Adds all that stands before the program: outer wrappers, launcher, and inner wrappers. */
void launcher_add_words(const struct launcher *launcher, const struct site_launcher *site,
                        struct launcher_job job, struct words *words);

#endif
