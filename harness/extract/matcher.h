/* Finds the matches of a POSIX extended regular expression in time linear in the text. */
#ifndef EVENARM_HARNESS_EXTRACT_MATCHER_H
#define EVENARM_HARNESS_EXTRACT_MATCHER_H

#include "harness/extract/automaton.h"
#include "schemas/importers/importer.h"

struct match {
    const char *text; /* all of the text; it ends with a NUL */
    const char *start;
    const char *end;
    const char *number; /* the pattern's first group, or else the whole match; never empty */
    const char *number_end;
    unsigned before; /* the automaton_separators that the pattern has next to its group */
    unsigned after;
};

struct matcher;

/* `text` must outlive the matcher and end with a NUL. NULL on failure. */
struct matcher *matcher_create(const char *pattern, const char *text, size_t length,
                               struct error *error);
void matcher_destroy(struct matcher *matcher);

/* Finds the next match whose number is not empty. IMPORTED_ABSENT, without an error, if there is
 * none. IMPORTED_BROKEN if an interrupt is pending, or if the pattern reads the same text again for
 * so many matches that the search would not be linear. */
enum imported_answer matcher_next(struct matcher *matcher, struct match *match,
                                  struct error *error);

#endif
