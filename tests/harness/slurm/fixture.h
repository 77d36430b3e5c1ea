/* A campaign and a site from a few lines of YAML each. They live until the test ends. */
#ifndef EVENARM_TESTS_HARNESS_SLURM_FIXTURE_H
#define EVENARM_TESTS_HARNESS_SLURM_FIXTURE_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"
#include "tests/support/support.h"

struct cluster_fixture {
    const struct site *site;
    const struct campaign *campaign;
};

/* The campaign has two arms unless `campaign` lists its own. Each call frees the one before. */
struct cluster_fixture cluster_fixture(const char *site, const char *campaign);

#endif
