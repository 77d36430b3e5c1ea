#include "tests/collator/render/shown.h"

struct campaign *shown_campaign(const char *yaml)
{
    const char *text = test_format("schema: evenarm.campaign/1\nname: t\ncommand: [x]\n%s\n", yaml);
    struct error error;
    struct campaign *campaign = campaign_parse(text, strlen(text), "t.yaml", "/", &error);
    cr_assert_not_null(campaign, "%s", error.message);
    return campaign;
}

struct report *shown_report(const char *yaml, stage_model *model)
{
    struct error error;
    struct report *report = stage_report(shown_campaign(yaml), model, &error);
    cr_assert_not_null(report, "%s", error.message);
    return report;
}

const char *shown_buffer(struct buffer *buffer)
{
    cr_assert_not(buffer->failed);
    const char *text = test_format("%s", buffer_text(buffer));
    buffer_release(buffer);
    return text;
}

const char *shown_as(const char *format, const char *table, const char *yaml, stage_model *model)
{
    struct report *report = shown_report(yaml, model);
    struct render_options options = {.format = format, .table = table};
    struct buffer out = {0};
    struct error error;
    cr_assert(render_report(report, &options, &out, &error), "%s", error.message);
    report_destroy(report);
    return shown_buffer(&out);
}

const char *shown_text(const char *yaml, stage_model *model)
{
    struct buffer squeezed = {0};
    for (const char *at = shown_as("text", NULL, yaml, model); *at; at++)
        if (at[0] != ' ' || at[1] != ' ')
            buffer_putc(&squeezed, *at);
    return shown_buffer(&squeezed);
}

size_t shown_count(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}
