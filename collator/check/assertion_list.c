/* Parses a campaign's `preconditions`, `assert`, `waivers` and `reference`. */
#include "collator/check/assertion.h"
#include "collator/check/check.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct assertion_kind *const kinds[] = {&assertion_holds, &assertion_falls,
                                                     &assertion_rises, &assertion_constant,
                                                     &assertion_gate,  &assertion_growth};

static bool fail_unknown(const struct yaml_node *node, const char *what, const char *near,
                         struct error *error)
{
    if (near)
        return error_at(error, node->place, "unknown %s \"%s\"; did you mean \"%s\"?", what,
                        node->text, near);
    return error_at(error, node->place, "unknown %s \"%s\"", what, node->text);
}

static bool find_member(const struct assertion_reader *reader, const struct yaml_node *node,
                        bool of_arms, size_t *index)
{
    const struct campaign *campaign = reader->campaign;
    const char *name = NULL;
    if (!yaml_text(node, &name, reader->error))
        return false;
    const struct campaign_arm *arm = of_arms ? campaign_find_arm(campaign, name) : NULL;
    const struct campaign_cell *cell = of_arms ? NULL : campaign_find_cell(campaign, name);
    if (arm || cell) {
        *index = (size_t)(arm ? arm - campaign->arms : cell - campaign->cells);
        return true;
    }
    const char *near = NULL;
    for (size_t i = 0; !near && i < (of_arms ? campaign->arm_count : campaign->cell_count); i++)
        near = text_suggest(name, of_arms ? &campaign->arms[i].name : &campaign->cells[i].name, 1);
    return fail_unknown(node, of_arms ? "arm" : "cell", near, reader->error);
}

/* Reads a list of arm or cell names into a flag for each index. A NULL node leaves `*chosen`
 * alone. */
static bool read_members(const struct assertion_reader *reader, const struct yaml_node *node,
                         bool of_arms, const bool **chosen)
{
    if (!node)
        return true;
    struct yaml_items names = yaml_items(node);
    if (names.count == 0)
        return error_at(reader->error, node->place, "\"%s\" is empty; leave it out to mean all",
                        node->label);
    const struct campaign *campaign = reader->campaign;
    bool *flags = arena_alloc(reader->arena, of_arms ? campaign->arm_count : campaign->cell_count,
                              sizeof *flags);
    for (size_t i = 0; i < names.count; i++) {
        size_t index = 0;
        if (!find_member(reader, &names.items[i], of_arms, &index))
            return false;
        flags[index] = true;
    }
    *chosen = flags;
    return true;
}

static bool read_arms(const struct assertion_reader *reader, const struct yaml_node *node,
                      struct assertion *assertion)
{
    const struct campaign *campaign = reader->campaign;
    if (node && !reader->needs_arm)
        return error_at(reader->error, node->place,
                        "\"arms\" has no effect, since every name gives its own arm; write "
                        "arm.METRIC to mean each of them");
    if (node || !reader->needs_arm)
        return read_members(reader, node, true, &assertion->arms);
    bool *flags = arena_alloc(reader->arena, campaign->arm_count, sizeof *flags);
    for (size_t i = 0; i < campaign->arm_count; i++)
        flags[i] = !reader->needs_baseline ||
                   (campaign->arms[i].baseline_count > 0 && !campaign->arms[i].null_control);
    assertion->arms = flags;
    return true;
}

static bool read_kind(const struct yaml_node *node, const char *what, struct assertion *assertion,
                      struct error *error)
{
    static const char *const any_keys[] = {"name", "holds",  "falls", "rises", "constant",
                                           "gate", "cells",  "arms",  "when",  "over",
                                           "by",   "growth", "at",    NULL};
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        const struct yaml_node *found = yaml_get(node, kinds[i]->name);
        if (found && assertion->kind)
            return error_at(error, found->place,
                            "%s has both \"%s\" and \"%s\"; make it two assertions", what,
                            assertion->kind->name, kinds[i]->name);
        if (found)
            assertion->kind = kinds[i];
    }
    return yaml_check_keys(node, what, assertion->kind ? assertion->kind->keys : any_keys, error) &&
           (assertion->kind ||
            error_at(error, node->place,
                     "%s needs one of holds, falls, rises, constant, growth and gate", what));
}

static bool read_assertion(struct assertion_reader *reader, const struct yaml_node *node,
                           struct assertion *assertion)
{
    struct error *error = reader->error;
    reader->needs_arm = reader->needs_baseline = reader->needs_reference = false;
    assertion->place = node->place;
    if (!yaml_text(yaml_get(node, "name"), &assertion->name, error))
        return false;
    const char *what = assertion->name
                           ? arena_printf(reader->arena, "assertion \"%s\"", assertion->name)
                           : "an assertion";
    if (!read_kind(node, what, assertion, error) ||
        !assertion->kind->read(reader, node, assertion) ||
        !assertion_read_expr(reader, yaml_get(node, "when"), &assertion->when) ||
        !read_members(reader, yaml_get(node, "cells"), false, &assertion->cells) ||
        !read_arms(reader, yaml_get(node, "arms"), assertion))
        return false;
    if (!assertion->name || !*assertion->name)
        assertion->name = assertion->statement;
    assertion->needs_reference = reader->needs_reference;
    return true;
}

static struct assertion *find_assertion(const struct assertion_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->assertions[i].name, name) == 0)
            return &list->assertions[i];
    return NULL;
}

static bool read_section(struct assertion_reader *reader, struct assertion_list *list,
                         const struct yaml_node *section, bool of_preconditions)
{
    struct yaml_items nodes = yaml_items(section);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct yaml_node *node = &nodes.items[i];
        if (list->count == CHECK_MAX_ASSERTIONS)
            return error_at(reader->error, node->place, "more assertions than the limit of %d",
                            CHECK_MAX_ASSERTIONS);
        struct assertion *assertion = &list->assertions[list->count];
        assertion->is_precondition = of_preconditions;
        if (!read_assertion(reader, node, assertion))
            return false;
        const struct assertion *twin = find_assertion(list, assertion->name);
        if (twin && yaml_get(node, "name"))
            return error_at(reader->error, node->place,
                            "the assertion on line %d is called \"%s\" too; give each its own name",
                            twin->place.line, assertion->name);
        list->needs_reference |= assertion->needs_reference;
        list->count++;
    }
    return true;
}

static bool read_date(const struct yaml_node *node, const char **date, struct error *error)
{
    if (!yaml_text(node, date, error))
        return false;
    struct tm parts = {0};
    const char *end = node ? strptime(*date, "%Y-%m-%d", &parts) : NULL;
    return !node || (end && !*end && strlen(*date) == strlen("2026-03-01")) ||
           error_at(error, node->place, "\"%s\" is not a date such as 2026-03-01", *date);
}

static bool read_waiver(struct assertion_reader *reader, const struct assertion_list *list,
                        const struct yaml_node *node)
{
    static const char *const keys[] = {"assertion", "reason", "cells", "until", NULL};
    struct error *error = reader->error;
    struct waiver *waiver = arena_alloc(reader->arena, 1, sizeof *waiver);
    if (!yaml_check_keys(node, "a waiver", keys, error))
        return false;
    const struct yaml_node *target = yaml_require(node, "assertion", "a waiver", error);
    const char *name = NULL;
    if (!target || !yaml_text(target, &name, error) ||
        !yaml_text(yaml_get(node, "reason"), &waiver->reason, error) ||
        !read_members(reader, yaml_get(node, "cells"), false, &waiver->cells) ||
        !read_date(yaml_get(node, "until"), &waiver->until, error))
        return false;
    if (!waiver->reason || !waiver->reason[strspn(waiver->reason, " \t\n")])
        return error_at(error, node->place, "the waiver of \"%s\" needs a \"reason\"", name);
    struct assertion *assertion = find_assertion(list, name);
    if (!assertion) {
        const char *near = NULL;
        for (size_t i = 0; !near && i < list->count; i++)
            near = text_suggest(name, &list->assertions[i].name, 1);
        return fail_unknown(target, "assertion", near, error);
    }
    if (assertion->is_precondition)
        return error_at(error, target->place, "\"%s\" is a precondition, which cannot be waived",
                        name);
    if (assertion->waiver)
        return error_at(error, target->place, "\"%s\" has a waiver already", name);
    assertion->waiver = waiver;
    return true;
}

static bool read_reference(const struct yaml_node *node, struct assertion_list *list,
                           struct error *error)
{
    static const char *const keys[] = {"from", "run", NULL};
    if (!node || node->kind == YAML_SCALAR)
        return yaml_text(node, &list->reference_path, error);
    return yaml_check_keys(node, "the reference", keys, error) &&
           yaml_text(yaml_get(node, "from"), &list->reference_path, error) &&
           yaml_text(yaml_get(node, "run"), &list->reference_run, error);
}

struct assertion_list *assertion_list_create(const struct campaign *campaign,
                                             const struct dataset *outline, struct error *error)
{
    struct assertion_list *list = xcalloc(1, sizeof *list);
    size_t count =
        yaml_items(campaign->preconditions).count + yaml_items(campaign->assertions).count;
    list->assertions =
        arena_alloc(&list->arena, count < CHECK_MAX_ASSERTIONS ? count : CHECK_MAX_ASSERTIONS,
                    sizeof *list->assertions);
    struct assertion_reader reader = {
        .campaign = campaign, .outline = outline, .arena = &list->arena, .error = error};
    bool ok = read_reference(campaign->references, list, error) &&
              read_section(&reader, list, campaign->preconditions, true) &&
              read_section(&reader, list, campaign->assertions, false);
    struct yaml_items waivers = yaml_items(campaign->waivers);
    for (size_t i = 0; ok && i < waivers.count; i++)
        ok = read_waiver(&reader, list, &waivers.items[i]);
    if (ok)
        return list;
    assertion_list_destroy(list);
    return NULL;
}

void assertion_list_destroy(struct assertion_list *list)
{
    if (!list)
        return;
    arena_release(&list->arena);
    free(list);
}
