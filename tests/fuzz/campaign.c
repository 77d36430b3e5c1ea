/* Campaigns, and so YAML, commands, templates and patterns. What loads must expand. */
#include "schemas/campaign/scope.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static void expand(const struct campaign *campaign, size_t arm, size_t cell)
{
    struct scope scope = {
        campaign, &campaign->arms[arm], &campaign->cells[cell], 1, "/t", "/o", "/r", "/s"};
    struct arena arena = {0};
    struct error error;
    bool expanded = scope_command(&scope, &scope.arm->command, &arena, &error) &&
                    scope_environment(&scope, &arena, &error) &&
                    scope_directory(&scope, &arena, &error);
    if (!expanded && !strstr(error.message, "limit"))
        abort();
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct campaign *campaign = campaign_parse((const char *)data, size, "f", "/here", &error);
    if (!campaign) {
        if (error.status != STATUS_BAD_INPUT || strncmp(error.message, "f:", 2) != 0)
            abort();
        return 0;
    }
    for (size_t arm = 0; arm < campaign->arm_count; arm++)
        for (size_t cell = 0; cell < campaign->cell_count && cell < 16; cell++)
            expand(campaign, arm, cell);
    if (!campaign_check_same_launches(campaign, campaign, &error))
        abort();
    struct string_map warnings = {0};
    campaign_find_warnings(campaign, &warnings);
    string_map_release(&warnings);
    campaign_destroy(campaign);
    return 0;
}
