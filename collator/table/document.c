#include "collator/table/document.h"

#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(struct document *document, const char *text)
{
    const char *copy = text ? arena_strdup(&document->arena, text) : "";
    if (!copy)
        document->failed = true;
    return copy ? copy : "";
}

void document_add(struct document *document, struct block block)
{
    document->failed |= block.table.failed;
    if (!ARRAY_RESERVE(document->blocks, document->capacity, document->count + 1)) {
        document->failed = true;
        table_release(&block.table);
        return;
    }
    block.name = keep(document, block.name);
    block.label = keep(document, block.label);
    block.text = keep(document, block.text);
    block.code = keep(document, block.code);
    block.detail = keep(document, block.detail);
    document->blocks[document->count++] = block;
}

void document_add_table(struct document *document, const char *name, struct table *table)
{
    document_add(document, (struct block){.kind = BLOCK_TABLE, .name = name, .table = *table});
    *table = (struct table){0};
}

void document_head_since(struct document *document, size_t first, const char *text)
{
    size_t moved = document->count - first;
    if (moved == 0)
        return;
    document_add(document, (struct block){.kind = BLOCK_HEADING, .text = text});
    if (document->failed)
        return;
    struct block heading = document->blocks[first + moved];
    memmove(&document->blocks[first + 1], &document->blocks[first], moved * sizeof heading);
    document->blocks[first] = heading;
}

const char *document_take(struct document *document, struct buffer *text)
{
    const char *copy = keep(document, buffer_text(text));
    document->failed |= text->failed;
    buffer_release(text);
    return copy;
}

const char *document_format(struct document *document, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return document_take(document, &text);
}

bool document_has_at(const struct document *document, size_t index, enum block_kind kind)
{
    return index < document->count && document->blocks[index].kind == kind;
}

void document_release(struct document *document)
{
    for (size_t i = 0; i < document->count; i++)
        table_release(&document->blocks[i].table);
    free(document->blocks);
    arena_release(&document->arena);
    *document = (struct document){0};
}
