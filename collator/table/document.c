#include "collator/table/document.h"

#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(struct document *document, const char *text)
{
    return text ? arena_strdup(&document->arena, text) : "";
}

void document_add(struct document *document, struct block block)
{
    block.name = keep(document, block.name);
    block.label = keep(document, block.label);
    block.text = keep(document, block.text);
    block.code = keep(document, block.code);
    block.detail = keep(document, block.detail);
    ARRAY_PUSH(document->blocks, document->count, document->capacity, block);
}

void document_head_since(struct document *document, size_t first, const char *text)
{
    size_t moved = document->count - first;
    if (moved == 0)
        return;
    document_add(document, (struct block){.kind = BLOCK_HEADING, .text = text});
    struct block heading = document->blocks[first + moved];
    memmove(&document->blocks[first + 1], &document->blocks[first], moved * sizeof heading);
    document->blocks[first] = heading;
}

const char *document_take(struct document *document, struct buffer *text)
{
    const char *copy = keep(document, buffer_text(text));
    buffer_release(text);
    return copy;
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
