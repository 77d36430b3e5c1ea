#include "schemas/campaign/exclusion.h"

#include "schemas/campaign/scope.h"

#include <string.h>

bool exclusions_read(struct exclusions *exclusions, const struct campaign *campaign,
                     struct error *error)
{
    static const char *const keys[] = {"where", "reason", NULL};
    const struct yaml_node *list = yaml_get(campaign->root, "exclude");
    if (!value_check_count(list, CAMPAIGN_MAX_ENTRIES, error))
        return false;
    *exclusions = (struct exclusions){.campaign = campaign, .rules = yaml_items(list)};
    for (size_t i = 0; i < exclusions->rules.count; i++) {
        const struct yaml_node *rule = &exclusions->rules.items[i];
        const char *reason = "";
        if (!yaml_check_keys(rule, "an exclusion", keys, error) ||
            !yaml_require(rule, "where", "an exclusion", error) ||
            !cell_check_axes(yaml_get(rule, "where"), error) ||
            !yaml_text(yaml_get(rule, "reason"), &reason, error))
            return false;
        if (!reason[strspn(reason, " \t\n")])
            return error_at(error, rule->place, "an exclusion needs a \"reason\"");
    }
    return true;
}

static bool draft_has(const struct campaign *campaign, struct cell_draft *draft, const char *key,
                      const char *value)
{
    const struct campaign_cell *cell = &draft->cell;
    struct scope scope = {.campaign = campaign, .cell = cell};
    struct scope_spare spare;
    if (draft->steps > CAMPAIGN_MAX_CELL_STEPS)
        return false;
    const char *own = strcmp(key, "pin") == 0 ? pin_policy_name(cell->shape.pin)
                                              : scope_lookup(&scope, key, &spare);
    draft->steps += 1 + (strlen(value) + (own ? strlen(own) : 0)) / BYTES_PER_STEP;
    return cell_same_value(own, value);
}

static bool rule_matches(const struct campaign *campaign, struct cell_draft *draft,
                         const struct yaml_node *where)
{
    for (size_t i = 0; i < where->count; i++) {
        struct yaml_items values = yaml_items(&where->items[i]);
        size_t j = 0;
        while (j < values.count &&
               !draft_has(campaign, draft, where->keys[i].text, values.items[j].text))
            j++;
        if (j == values.count)
            return false;
    }
    return true;
}

const char *exclusions_find(struct exclusions *exclusions, struct cell_draft *draft)
{
    const char *reason = NULL;
    for (size_t i = 0; i < exclusions->rules.count; i++) {
        const struct yaml_node *rule = &exclusions->rules.items[i];
        if (!rule_matches(exclusions->campaign, draft, yaml_get(rule, "where")))
            continue;
        exclusions->used[i] = true;
        reason = reason ? reason : yaml_get(rule, "reason")->text;
    }
    return reason;
}

bool exclusions_check(const struct exclusions *exclusions, struct error *error)
{
    for (size_t i = 0; i < exclusions->rules.count; i++) {
        struct place place = exclusions->rules.items[i].place;
        if (!exclusions->used[i])
            return error_at(error, place,
                            "this exclusion matches no cell; check its names and values");
        if (exclusions->campaign->cell_count == 0)
            return error_at(error, place, "every cell is excluded");
    }
    return true;
}
