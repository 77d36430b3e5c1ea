#include "tests/harness/slurm/fixture.h"

struct cluster_fixture cluster_fixture(const char *site, const char *campaign)
{
    static struct site *kept_site;
    static struct campaign *kept_campaign;
    site_destroy(kept_site);
    campaign_destroy(kept_campaign);

    struct error error;
    const char *text = test_format("schema: evenarm.site/1\nname: grid\n%s\n", site);
    kept_site = site_parse(text, strlen(text), "site.yaml", &error);
    cr_assert_not_null(kept_site, "%s", error.message);
    text = test_format("schema: evenarm.campaign/1\nname: c\n%s\ncommand: [solve, '{arm}']\n%s",
                       campaign, strstr(campaign, "arms:") ? "" : "arms: [{name: a}, {name: b}]\n");
    kept_campaign = campaign_parse(text, strlen(text), "c.yaml", "/study", &error);
    cr_assert_not_null(kept_campaign, "%s", error.message);
    return (struct cluster_fixture){kept_site, kept_campaign};
}
