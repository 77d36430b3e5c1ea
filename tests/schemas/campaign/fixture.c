#include "tests/schemas/campaign/fixture.h"

#include "schemas/campaign/scope.h"

enum {
    MAX_KEPT = 256
};

static struct campaign *kept[MAX_KEPT];
static size_t kept_count;

static struct campaign *parse(const char *body, struct error *error)
{
    const char *text = test_format("schema: evenarm.campaign/1\nname: t\n%s", body);
    cr_assert(kept_count < MAX_KEPT);
    kept[kept_count] = campaign_parse(text, strlen(text), "c.yaml", "/here", error);
    return kept[kept_count++];
}

const struct campaign *fixture_campaign(const char *body)
{
    struct error error;
    const struct campaign *campaign = parse(body, &error);
    cr_assert(campaign, "%s", error.message);
    return campaign;
}

void fixture_expect_refused(const char *body, const char *message)
{
    struct error error;
    cr_assert_null(parse(body, &error), "accepted: %.300s", body);
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    expect_contains(error.message, "c.yaml:");
    expect_contains(error.message, message);
}

const char *fixture_command(const struct campaign *campaign, size_t arm, size_t cell)
{
    struct scope scope = {.campaign = campaign,
                          .arm = &campaign->arms[arm],
                          .cell = &campaign->cells[cell],
                          .rep = 3};
    struct arena arena = {0};
    struct error error;
    char **argv = scope_command(&scope, &scope.arm->command, &arena, &error);
    cr_assert(argv, "%s", error.message);
    const char *joined = test_format("%s", argv[0]);
    for (size_t i = 1; argv[i]; i++)
        joined = test_format("%s|%s", joined, argv[i]);
    arena_release(&arena);
    return joined;
}
