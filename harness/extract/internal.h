/* What the files of this folder share; extract.h is the interface. */
#ifndef EVENARM_HARNESS_EXTRACT_INTERNAL_H
#define EVENARM_HARNESS_EXTRACT_INTERNAL_H

#include "collator/data/value.h"
#include "harness/extract/matcher.h"
#include "harness/process/words.h"
#include "schemas/campaign/campaign.h"
#include "schemas/importers/importer.h"

#include <sys/stat.h>

/* output_file.c: reads a file that holds metrics, and checks that this launch wrote it. */

/* Start from `{.path, .name}`. Without output_file_note(), the file counts as new. */
struct output_file {
    const char *path;
    const char *name; /* for messages */

    bool existed; /* before the launch; the next three describe it then */
    struct stat before;
    char *old_bytes;
    size_t old_size;

    json_t *json; /* read on first use */
    char *text;
    size_t text_length;
};

/* Notes the file's state before the launch. If it was written so recently that another write could
 * get the same time stamp, this waits until one could not. `is_text` keeps its bytes as well, to
 * tell a rewritten file from one that was appended to. */
bool output_file_note(struct output_file *file, bool is_text, struct error *error);

/* Each of these reads the file after the launch. A stale file is IMPORTED_ABSENT, like a missing
 * one. Text has "\n" line ends and no NUL, and may be in any encoding that contains ASCII. */
enum imported_answer output_file_read_json(struct output_file *file, struct error *error);
enum imported_answer output_file_read_text(struct output_file *file, struct error *error);

void output_file_release(struct output_file *file);

/* printed_number.c: reads the number of a match. False if it is no number, or only part of one.
 * `is_list` says that the user combines every number in the text, so a space always parts two. */
bool printed_number_read(const struct match *match, bool is_list, struct value *value,
                         struct error *error);

/* select.c: picks a value out of text by regular expression, or out of JSON by pointer. */

/* Reads the number in group 1 of each match, or in the whole match if the pattern has no group,
 * and keeps what `take` asks for. `^` and `$` match at every line. Sets only the metric's value. */
enum imported_answer select_by_pattern(const char *pattern, enum metric_take take, const char *text,
                                       size_t length, struct metric *metric, struct error *error);

/* The value at a JSON pointer (RFC 6901), borrowed from `document`. If there is none, returns NULL
 * and names the failing step in `error`. */
const json_t *select_by_pointer(const json_t *document, const char *pointer, struct error *error);

/* case_list.c. Start from `{.take, .warnings}`. */

struct case_list {
    enum metric_take take; /* how to combine the figures of one name */
    struct words *warnings;
    struct string_map names;
    struct case_figure {
        struct value value;
        size_t count;
    } * figures; /* numbered as `names` */
    size_t capacity;
};

bool case_list_add(struct case_list *cases, const char *name, struct value value,
                   struct error *error);
struct metric case_list_metric(const struct case_list *cases, size_t index, const char *name);
void case_list_release(struct case_list *cases);

/* printed_table.c: adds the rows of every table in `text` whose header matches the pattern. */
enum imported_answer printed_table_read(const struct campaign_metric *wanted, const char *text,
                                        size_t length, struct case_list *cases,
                                        struct error *error);

/* suite.c */

struct suite_file {
    const json_t *document;
    const struct imported_file *file; /* read from `document` */
};

/* Adds each benchmark that the query's glob matches. One that did not run gives a warning. */
enum imported_answer suite_read_cases(const struct suite_file *suite, struct imported_query query,
                                      struct case_list *cases, struct error *error);

/* Sets `output->json` to the document that starts at the first line beginning with "{". */
enum imported_answer suite_read_printed(struct output_file *output, struct error *error);

#endif
