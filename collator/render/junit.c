/* JUnit XML as Ant writes it: a case for each assertion, and one for the run being complete. */
#include "collator/render/render.h"
#include "collator/table/escape.h"
#include "schemas/util/alloc.h"

static void put_attribute(struct buffer *out, const char *name, const char *value)
{
    buffer_printf(out, " %s=\"", name);
    escape_put_markup(out, value ? value : "");
    buffer_putc(out, '"');
}

static void put_lines(struct buffer *out, const char *lines)
{
    SCOPED(buffer_release) struct buffer line = {0};
    while (escape_next_line(&lines, &line)) {
        escape_put_markup(out, buffer_text(&line));
        buffer_putc(out, '\n');
    }
}

static void open_case(struct buffer *out, const struct report *report, const char *name)
{
    buffer_puts(out, "    <testcase");
    put_attribute(out, "classname", report->data->name);
    put_attribute(out, "name", name);
    buffer_puts(out, " time=\"0\">\n");
}

/* Unmet preconditions have cases of their own. */
static const struct finding *first_fault(const struct report *report)
{
    for (size_t i = 0; i < report->finding_count; i++)
        if (report->findings[i].kind != FINDING_WARNING)
            return &report->findings[i];
    return NULL;
}

static void put_completeness(struct buffer *out, const struct report *report)
{
    open_case(out, report, "the run is complete and comparable");
    const struct finding *first = first_fault(report);
    if (first) {
        buffer_puts(out, "      <error");
        put_attribute(out, "type", first->topic);
        put_attribute(out, "message", first->message);
        buffer_putc(out, '>');
        for (size_t i = 0; i < report->finding_count; i++)
            if (report->findings[i].kind != FINDING_WARNING)
                put_lines(out, report->findings[i].message);
        buffer_puts(out, "</error>\n");
    }
    buffer_puts(out, "    </testcase>\n");
}

static void put_assertion(struct buffer *out, const struct report *report,
                          const struct assertion_result *result)
{
    open_case(out, report, result->name);
    const char *element = "system-out";
    if (result->outcome == ASSERTION_FAILS || result->outcome == ASSERTION_UNMET) {
        element = result->outcome == ASSERTION_FAILS ? "failure" : "error";
        buffer_printf(out, "      <%s", element);
        put_attribute(out, "type", result->kind);
        buffer_puts(out, result->in_doubt ? " message=\"in doubt: " : " message=\"");
        escape_put_markup(out, result->statement);
        buffer_putc(out, '"');
    } else {
        if (result->outcome == ASSERTION_WAIVED) {
            buffer_puts(out, "      <skipped message=\"waived: ");
            escape_put_markup(out, result->waiver);
            buffer_puts(out, "\"/>\n");
        } else if (result->in_doubt) {
            buffer_puts(out, "      <skipped message=\"passes in doubt\"/>\n");
        }
        buffer_printf(out, "      <%s", element);
    }
    buffer_putc(out, '>');
    put_lines(out, result->detail);
    buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

bool render_junit(const struct report *report, struct buffer *out, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    if (!render_report(report, &(struct render_options){0}, &text, error))
        return false;
    size_t counts[ASSERTION_UNMET + 1] = {[ASSERTION_UNMET] = first_fault(report) != NULL};
    size_t skipped = 0;
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        counts[result->outcome]++;
        skipped += result->outcome == ASSERTION_WAIVED ||
                   (result->outcome == ASSERTION_HOLDS && result->in_doubt);
    }

    buffer_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (int depth = 0; depth < 2; depth++) {
        buffer_puts(out, depth == 0 ? "<testsuites" : "  <testsuite");
        put_attribute(out, "name", depth == 0 ? "evenarm" : report->data->name);
        buffer_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"0\"",
                      report->assertion_count + 1, counts[ASSERTION_FAILS],
                      counts[ASSERTION_UNMET]);
        if (depth == 1)
            buffer_printf(out, " skipped=\"%zu\"", skipped);
        buffer_puts(out, ">\n");
    }
    put_completeness(out, report);
    for (size_t i = 0; i < report->assertion_count; i++)
        put_assertion(out, report, &report->assertions[i]);
    buffer_puts(out, "    <system-out>");
    put_lines(out, buffer_text(&text));
    buffer_puts(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
    return true;
}
