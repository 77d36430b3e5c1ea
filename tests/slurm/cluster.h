/* A real Slurm for one test, started by campaigns/sites/local-slurm. */
#ifndef EVENARM_TESTS_SLURM_CLUSTER_H
#define EVENARM_TESTS_SLURM_CLUSTER_H

#include "tests/support/support.h"

/* Call it first in a test. It enters a scratch folder and writes site.yaml there: the site "local"
 * with `site_lines` added. Where the cluster cannot start, the test is skipped and says why. */
void cluster_start(const char *site_lines);

/* Ends the cluster, jobs and all, and starts a new one. */
void cluster_restart(void);

/* For `.fini`. The cluster also ends if the test's process dies. */
void cluster_stop(void);

/* shell(), beside the cluster. */
struct outcome on_cluster(const char *format, ...) PRINTF_LIKE(1, 2);

/* Waits until a shell condition holds there. */
void cluster_await(const char *condition);

#define SUBMIT "evenarm submit c.yaml --site site.yaml --out out"

/* Writes c.yaml, with arms "a" and "b" that run `script` under sh, unless `lines` has its own. */
void write_campaign(const char *script, const char *lines);

/* `evenarm status out` on one line, without job ids: "gates failed; x cancelled 0/2; ". */
const char *cluster_status(void);

/* For each of a cell's records, its ranks on each node: "2+2 2+2 ". */
const char *placements(const char *cell);

#endif
