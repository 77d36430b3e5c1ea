/* What the renderers show of a staged run. Texts live until the test ends. */
#ifndef EVENARM_TESTS_COLLATOR_RENDER_SHOWN_H
#define EVENARM_TESTS_COLLATOR_RENDER_SHOWN_H

#include "collator/render/render.h"
#include "tests/collator/render/stage.h"
#include "tests/support/support.h"

/* `yaml` follows the lines that give the schema, the name and a command, so it starts at line 4. */
struct campaign *shown_campaign(const char *yaml);

/* Free it with report_destroy(). */
struct report *shown_report(const char *yaml, stage_model *model);

/* `table` may be NULL for the whole report. */
const char *shown_as(const char *format, const char *table, const char *yaml, stage_model *model);

/* The text format, with each run of blanks made one. */
const char *shown_text(const char *yaml, stage_model *model);

/* Releases the buffer. */
const char *shown_buffer(struct buffer *buffer);

size_t shown_count(const char *text, const char *part);

#endif
