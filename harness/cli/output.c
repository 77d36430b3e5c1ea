#include "harness/cli/output.h"

#include "collator/render/format.h"
#include "collator/render/render.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void output_store_format(const struct option_row *row, const char *value, void *destination)
{
    struct error error;
    if (!format_find(value, &error))
        options_fail("%s", error.message);
    option_store_text(row, value, destination);
}

const struct option_row output_option_rows[] = {
    {"format", "FORMAT", "Print the report as " FORMAT_NAMES,
     OPTION_CALL(struct output_options, format, output_store_format)},
    {"table", "NAME", "Print only this table", OPTION_MEMBER(struct output_options, table)},
    {"json", "FILE", "Write the verdict as JSON; - puts it alone on standard output",
     OPTION_MEMBER(struct output_options, json)},
    {"junit", "FILE", "Write the assertions as JUnit XML",
     OPTION_MEMBER(struct output_options, junit)},
    {"html", "FILE", "Write the report as one HTML file, with plots",
     OPTION_MEMBER(struct output_options, html)},
    {"plots", "DIR", "Write each plot as an SVG file", OPTION_MEMBER(struct output_options, plots)},
    {"summary", "FILE", "Append Markdown to a file such as $GITHUB_STEP_SUMMARY",
     OPTION_MEMBER(struct output_options, summary)},
    {0},
};

enum status output_error(const struct error *error)
{
    fprintf(stderr, "evenarm: %s\n", error->message);
    return error->status;
}

bool output_is_stdout(const char *path)
{
    return text_equal(path, "-");
}

bool output_table(const struct table *table, const char *format, const json_t *document,
                  const char *json_path, struct error *error)
{
    if (!output_is_stdout(json_path) && !table_print(table, format, stdout, error))
        return false;
    return !json_path || json_write_output(json_path, document, error);
}

static bool write_rendering(const struct report *report, struct render_options rendering,
                            const char *path, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    return render_report(report, &rendering, &text, error) &&
           file_write_output(path, buffer_text(&text), text.length, error);
}

static bool write_html(const struct report *report, const char *path, struct error *error)
{
    return write_rendering(report, (struct render_options){.format = "html"}, path, error);
}

static bool write_verdict(const struct report *report, const char *path, struct error *error)
{
    json_auto_t *verdict = report_verdict(report);
    return json_write_output(path, verdict, error);
}

static bool write_junit(const struct report *report, const char *path, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    return render_junit(report, &text, error) &&
           file_write_output(path, buffer_text(&text), text.length, error);
}

static bool append(const char *path, const struct buffer *text, struct error *error)
{
    if (output_is_stdout(path))
        return file_write_output(path, buffer_text(text), text->length, error);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_errno(error, STATUS_BAD_INPUT, "cannot write \"%s\"", path);
    bool written = file_write_all(descriptor, buffer_text(text), text->length);
    return (close(descriptor) == 0 && written) ||
           error_errno(error, STATUS_INCOMPLETE, "cannot write \"%s\"", path);
}

static bool write_summary(const struct report *report, const char *path, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    return render_summary(report, &text, error) && append(path, &text, error);
}

static bool stdout_is_stderr(void)
{
    struct stat out;
    struct stat err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

/* Control characters become spaces, since the text may come from an untrusted record. */
static void print_line(const char *heading, const char *text)
{
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_printf(&line, "%s: ", heading);
    for (; *text; text++)
        buffer_add(&line, (unsigned char)*text < ' ' ? " " : text, 1);
    fprintf(stderr, "%s\n", buffer_text(&line));
}

/* Repeats failures on standard error, for when standard output is redirected or holds only data. */
static void print_problems(const struct report *report, bool with_warnings)
{
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        if (with_warnings || finding->kind != FINDING_WARNING ||
            strcmp(finding->topic, "record") == 0)
            print_line(finding_kind_name(finding->kind), finding->message);
    }
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        if (result->outcome == ASSERTION_FAILS || result->outcome == ASSERTION_UNMET)
            print_line(result->is_precondition ? "precondition not met" : "assertion fails",
                       result->name);
    }
}

enum status output_report(const struct report *report, const struct output_options *output)
{
    const struct {
        const char *path;
        bool (*write)(const struct report *report, const char *path, struct error *error);
    } files[] = {{output->json, write_verdict},
                 {output->junit, write_junit},
                 {output->html, write_html},
                 {output->plots, render_plots},
                 {output->summary, write_summary}};
    enum status status = report->status;
    struct error error;
    bool printing = !output->is_silent;
    /* If one file cannot be written, the others still are. */
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        printing &= !output_is_stdout(files[i].path);
        if (files[i].path && !files[i].write(report, files[i].path, &error))
            status = status_worst(status, output_error(&error));
    }
    struct render_options rendering = {output->format, output->table, terminal_of(stdout)};
    if (printing && !write_rendering(report, rendering, "-", &error))
        status = status_worst(status, output_error(&error));
    const struct format *format = format_find(output->format, &error);
    bool only_data = !printing || output->table || (format && format->for_programs);
    if (only_data || !stdout_is_stderr())
        print_problems(report, only_data);
    return status;
}

enum status output_collate(const struct collate_options *collation,
                           const struct output_options *output)
{
    struct error error;
    struct report *report = collate_folder(collation, &error);
    enum status status = report ? output_report(report, output) : output_error(&error);
    report_destroy(report);
    return status;
}
