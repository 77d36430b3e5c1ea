#include "schemas/campaign/internal.h"

#include <stdio.h>
#include <string.h>

static const char *const pin_names[] = {"compact", "spread", "numa", "observe", NULL};

const char *pin_policy_name(enum pin_policy policy)
{
    return pin_names[policy == PIN_DEFAULT ? 0 : policy - PIN_COMPACT];
}

bool campaign_value_read_pin(const struct yaml_node *node, enum pin_policy *pin,
                             struct error *error)
{
    int choice = 0;
    if (!yaml_choice(node, pin_names, &choice, error))
        return false;
    if (node)
        *pin = (enum pin_policy)(PIN_COMPACT + choice);
    return true;
}

bool campaign_value_check_name(const char *name, struct place place, struct error *error)
{
    if (!*name)
        return error_at(error, place, "a name cannot be empty");
    if (strlen(name) > CAMPAIGN_MAX_NAME_BYTES)
        return error_at(error, place, "a name is longer than the limit of %d bytes",
                        CAMPAIGN_MAX_NAME_BYTES);
    for (const unsigned char *next = (const unsigned char *)name; *next; next++)
        if (*next < ' ' || *next == 0x7F)
            return error_at(error, place, "a name cannot hold a line break or a control character");
    return true;
}

bool campaign_value_read_name(const struct yaml_node *node, const char **name, struct error *error)
{
    return !node ||
           (yaml_text(node, name, error) && campaign_value_check_name(*name, node->place, error));
}

bool campaign_value_check_count(const struct yaml_node *node, size_t limit, struct error *error)
{
    return !node || node->count <= limit ||
           error_at(error, node->place, "\"%s\" has more than the limit of %zu entries",
                    node->label, limit);
}

bool campaign_value_read_settings(const struct yaml_node *node, struct arena *arena,
                                  struct settings *settings, struct error *error)
{
    if (!campaign_value_check_count(node, CAMPAIGN_MAX_SETTINGS, error) ||
        !yaml_settings(node, arena, settings, error))
        return false;
    for (size_t i = 0; node && i < node->count; i++)
        if (!campaign_value_check_name(node->keys[i].text, node->keys[i].place, error))
            return false;
    return true;
}

bool campaign_value_read_texts(const struct yaml_node *node, struct arena *arena,
                               struct text_list *texts, struct error *error)
{
    return campaign_value_check_count(node, CAMPAIGN_MAX_ENTRIES, error) &&
           yaml_texts(node, arena, texts, error);
}

struct entry_label campaign_value_describe(const char *kind, const struct yaml_node *map)
{
    const struct yaml_node *name = yaml_get(map, "name");
    struct entry_label description;
    if (name && *name->text && strlen(name->text) <= CAMPAIGN_MAX_NAME_BYTES)
        snprintf(description.text, sizeof description.text, "%s \"%s\"", kind, name->text);
    else
        snprintf(description.text, sizeof description.text, "%s %s", *kind == 'a' ? "an" : "a",
                 kind);
    return description;
}
