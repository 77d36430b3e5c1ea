#include "schemas/yaml/events.h"

#include "schemas/util/alloc.h"
#include "schemas/util/text.h"
#include "schemas/yaml/yaml.h"

#include <string.h>

/* LeakSanitizer's own; NULL in a build without it. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__attribute__((weak, visibility("default"))) void __lsan_disable(void);
__attribute__((weak, visibility("default"))) void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* Explains common editing and pasting mistakes on a line, for which libfyaml's own message is
 * unclear. NULL if the line has none. */
static const char *explain_line(const char *text, int line)
{
    for (int i = 1; i < line && text; i++) {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    if (!text)
        return NULL;
    text += strspn(text, " ");
    if (*text == '\t')
        return "YAML cannot be indented with tabs; use spaces";
    if (strncmp(text, "//", 2) == 0)
        return "a comment begins with #, not with //";
    if (strncmp(text, "```", 3) == 0)
        return "this line is a Markdown fence; remove it";
    if (memmem(text, strcspn(text, "\n"), "\xC2\xA0", 2))
        return "this line holds a no-break space (U+00A0); type a plain one";
    return NULL;
}

bool yaml_events_refuse(const struct yaml_events *events, struct error *error)
{
    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(events->diag, &iterator);
    struct place place = events->place;
    if (cause && cause->line > 0)
        place = (struct place){place.file, cause->line, cause->column};
    const char *explanation = explain_line(events->source, place.line);
    if (explanation)
        return error_at(error, place, "%s", explanation);
    error_format_at(error, place, "not valid YAML: %s",
                    cause && cause->msg ? cause->msg : "it cannot be read past this point");
    text_make_valid(error->message);
    return false;
}

/* libfyaml 0.7 loses a few hundred bytes on some inputs, which would fail a leak check. */
static void watch_leaks(bool watch)
{
    void (*change)(void) = watch ? __lsan_enable : __lsan_disable;
    if (change)
        change();
}

bool yaml_events_advance(struct yaml_events *events, struct error *error)
{
    if (events->next)
        fy_parser_event_free(events->parser, events->next);
    watch_leaks(false);
    events->next = fy_parser_parse(events->parser);
    watch_leaks(true);
    if (!events->next)
        return yaml_events_refuse(events, error);
    const struct fy_mark *mark = fy_event_start_mark(events->next);
    if (mark) {
        events->place.line = mark->line + 1;
        events->place.column = mark->column + 1;
    }
    return true;
}

const char *yaml_events_copy_token(const struct yaml_events *events, struct fy_token *token,
                                   struct arena *arena, struct error *error)
{
    size_t length = 0;
    watch_leaks(false);
    const char *text = token ? fy_token_get_text(token, &length) : "";
    watch_leaks(true);
    alloc_check((void *)text);
    if (text_valid_length(text, length) != length) {
        error_format_at(error, events->place, "this text holds a NUL or is not UTF-8");
        return NULL;
    }
    return arena_strndup(arena, text, length);
}

/* libfyaml keeps every token of a bracketed value in memory before it reports the first, and takes
 * quadratic time over directives and blank lines, so these limits are checked before it starts. */
bool yaml_events_check_limits(const char *text, const char *name, struct error *error)
{
    int punctuation = 0;
    int blank_lines = 0;
    int directives = 0;
    for (size_t i = 0; text[i]; i++) {
        const char *what = NULL;
        int limit = 0;
        if (!strchr(" \t\n", text[i]))
            blank_lines = 0;
        if (strchr("[]{},:", text[i]) && ++punctuation > YAML_MAX_PUNCTUATION) {
            what = "brackets, braces, commas and colons";
            limit = YAML_MAX_PUNCTUATION;
        } else if (text[i] == '\n' && blank_lines++ > YAML_MAX_BLANK_LINES) {
            what = "blank lines in a row";
            limit = YAML_MAX_BLANK_LINES;
        } else if (text[i] == '%' && (i == 0 || text[i - 1] == '\n') &&
                   ++directives > YAML_MAX_DIRECTIVES) {
            what = "directives";
            limit = YAML_MAX_DIRECTIVES;
        }
        if (what)
            return error_at(error, text_place(name, text, i), "more than the limit of %d %s", limit,
                            what);
    }
    return true;
}

static void discard_output(struct fy_diag *diag, void *user, const char *text, size_t length)
{
    (void)diag;
    (void)user;
    (void)text;
    (void)length;
}

void yaml_events_start(struct yaml_events *events, size_t length)
{
    struct fy_diag_cfg diagnostics;
    fy_diag_cfg_default(&diagnostics);
    diagnostics.fp = NULL;
    diagnostics.output_fn = discard_output;
    diagnostics.level = FYET_ERROR;
    events->diag = alloc_check(fy_diag_create(&diagnostics));
    fy_diag_set_collect_errors(events->diag, true);
    /* Sloppy, so that the closing bracket of a long list may stand under its key. */
    events->parser = alloc_check(fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = events->diag,
    }));
    /* Setting the input can only fail to allocate. */
    if (fy_parser_set_string(events->parser, events->source, length) != 0)
        alloc_check(NULL);
}

void yaml_events_release(struct yaml_events *events)
{
    if (events->next)
        fy_parser_event_free(events->parser, events->next);
    fy_parser_destroy(events->parser);
    fy_diag_destroy(events->diag);
}
