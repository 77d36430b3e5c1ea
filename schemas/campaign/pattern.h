/* The part of a pattern's syntax that both its checks and its matcher need. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_PATTERN_H
#define EVENARM_SCHEMAS_CAMPAIGN_PATTERN_H

/* The last character of the literal, escape or bracket expression that starts at `text`. */
const char *pattern_atom_end(const char *text);

#endif
