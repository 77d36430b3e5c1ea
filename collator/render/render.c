#include "collator/render/render.h"

#include "collator/render/compose.h"
#include "collator/table/declared.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <ctype.h>
#include <string.h>

enum {
    /* GitHub drops a step's summary whole if it passes 1 MiB; the step may add to ours. */
    MOST_SUMMARY_BYTES = 900 << 10,
    MOST_FILE_NAME_BYTES = 80,
};

bool render_check_campaign(const struct campaign *campaign, const struct dataset *data,
                           struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct declarations declarations;
    return declarations_read(campaign, data, &arena, &declarations, error);
}

bool render_report(const struct report *report, const struct render_options *options,
                   struct buffer *out, struct error *error)
{
    const struct format *format = format_find(options->format, error);
    if (!format)
        return false;
    SCOPED(document_release) struct document document = {0};
    bool done = options->table ? compose_table(&document, report, format, options->table, error)
                               : compose_report(&document, report, format, error);
    if (done)
        format->put_document(out, &document, options->terminal);
    return done;
}

bool render_summary(const struct report *report, struct buffer *out, struct error *error)
{
    SCOPED(buffer_release) struct buffer whole = {0};
    if (!render_report(report, &(struct render_options){.format = "markdown"}, &whole, error))
        return false;
    const char *text = buffer_text(&whole);
    if (whole.length > MOST_SUMMARY_BYTES) {
        const char *end = memrchr(text, '\n', MOST_SUMMARY_BYTES);
        buffer_add(out, text, end ? (size_t)(end - text) : 0);
        buffer_puts(out, "\n\nThe report is cut here, at the limit of a step summary. "
                         "`evenarm collate` prints all of it.\n\n");
    } else {
        /* The empty line ends a last table before whatever the step appends next. */
        buffer_printf(out, "%s\n", text);
    }
    return true;
}

/* Lower-case ASCII letters and digits, with a dash for each run of anything else. */
static void put_file_stem(struct buffer *out, const char *name)
{
    bool parted = false;
    for (; *name && out->length < MOST_FILE_NAME_BYTES; name++) {
        unsigned char character = (unsigned char)*name;
        if (character >= 0x80 || !isalnum(character)) {
            parted = out->length > 0;
            continue;
        }
        buffer_puts(out, parted ? "-" : "");
        buffer_putc(out, (char)tolower(character));
        parted = false;
    }
    buffer_puts(out, out->length == 0 ? "plot" : "");
}

/* Writes one plot, and replaces the block's name with its file stem. A repeated stem gets "_2",
 * "_3" and so on, which cannot collide with another stem since none holds an underscore. */
static bool write_plot(struct document *document, size_t index, const char *folder,
                       struct error *error)
{
    struct block *block = &document->blocks[index];
    struct buffer stem = {0};
    put_file_stem(&stem, block->name);
    block->name = document_take(document, &stem);
    size_t repeats = 0;
    for (size_t i = 0; i < index; i++)
        repeats += strcmp(document->blocks[i].name, block->name) == 0;
    const char *path =
        repeats > 0
            ? arena_printf(&document->arena, "%s/%s_%zu.svg", folder, block->name, repeats + 1)
            : arena_printf(&document->arena, "%s/%s.svg", folder, block->name);
    return file_write(path, block->code, strlen(block->code), FILE_KEEP_ACCESS, error);
}

bool render_document_plots(struct document *document, const char *folder, struct error *error)
{
    bool done = folder_make(folder, error);
    for (size_t i = 0; done && i < document->count; i++)
        if (document->blocks[i].kind == BLOCK_PLOT)
            done = write_plot(document, i, folder, error);
    return done;
}

bool render_plots(const struct report *report, const char *folder, struct error *error)
{
    SCOPED(document_release) struct document document = {0};
    return compose_plots(&document, report, error) &&
           render_document_plots(&document, folder, error);
}
