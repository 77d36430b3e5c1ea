/* Runs a campaign with the real evenarm, and reads what it left. */
#ifndef EVENARM_TESTS_E2E_RUN_LAUNCHES_H
#define EVENARM_TESTS_E2E_RUN_LAUNCHES_H

#include "schemas/run/pairing.h"
#include "tests/support/support.h"

/* Writes c.yaml, which is `body` after a schema and a name. */
void launches_write_campaign(const char *body);

/* Writes it, and runs it into "out", with the verdict in verdict.json. */
struct outcome launches_run(const char *body);
struct outcome launches_resume(void);

struct launches {
    struct run_folder *folder;
    struct record *records; /* by cell, rep, arm and allocation */
    size_t count;
};

/* Every record of a folder, none of which may be damaged. They last until the next call. */
struct launches launches_read(const char *folder);

/* The last record of this arm and rep. */
const struct record *launches_find(struct launches launches, const char *arm, int rep);

double launches_metric(const struct record *record, const char *name);

/* The kernel's number of the first or the second CPU that we may use; skips the test without it. */
int launches_cpu(int index);

/* Whether any process whose number is in this file is still there. */
bool launches_any_alive(const char *path);

#endif
