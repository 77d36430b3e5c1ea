/* A report as a sequence of blocks, independent of the output format. Start from `{0}` and free
 * with document_release(). Text is copied. */
#ifndef EVENARM_COLLATOR_TABLE_DOCUMENT_H
#define EVENARM_COLLATOR_TABLE_DOCUMENT_H

#include "collator/table/table.h"

enum block_kind {
    BLOCK_VERDICT, /* the first block: `text` is its headline, `detail` the lines under it */
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_ENTRY, /* an item of a list: label, text, code, and lines of detail */
    BLOCK_TABLE,
    BLOCK_PLOT, /* `code` is its SVG, `detail` its caption */
};

/* No string is NULL once the block is in a document. */
struct block {
    enum block_kind kind;
    enum tone tone;
    const char *name;  /* of a table or plot, for --table and for files */
    const char *label; /* one word, such as "FAIL" */
    const char *text;
    const char *code;
    const char *detail;
    bool is_wide; /* a plot that takes a row to itself */
    /* A table that is shown only on request; `text` says what it holds, and `detail` how to get it
     * where a format cannot fold. */
    bool is_folded;
    struct table table;
};

struct document {
    const char *title;
    const char *subtitle;
    struct block *blocks;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Takes over the block's table. */
void document_add(struct document *document, struct block block);

/* Puts a heading before block `first`, if anything has been added from there on. */
void document_head_since(struct document *document, size_t first, const char *text);

/* Releases `text`, and returns a copy that the document owns. */
const char *document_take(struct document *document, struct buffer *text);

/* Whether block `index` exists and is of this kind: how formats find the ends of a list. */
bool document_has_at(const struct document *document, size_t index, enum block_kind kind);

void document_release(struct document *document);

#endif
