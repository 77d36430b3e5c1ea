/* Cuts a text with {variables} into pieces. scope.h states the rules. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_TEMPLATE_H
#define EVENARM_SCHEMAS_CAMPAIGN_TEMPLATE_H

#include <stdbool.h>
#include <stddef.h>

struct template_piece {
    bool is_variable;
    const char *text; /* literal text or a variable's name; not terminated */
    size_t length;
};

/* Takes the next piece and moves `*rest` past it. False at the end. */
bool template_next(const char **rest, struct template_piece *piece);

bool template_mentions(const char *template, const char *name);

#endif
