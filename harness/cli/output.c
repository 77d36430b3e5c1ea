#include "harness/cli/output.h"

#include "collator/render/render.h"
#include "harness/cli/command.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEY_FORMAT = 0x4000,
    KEY_TABLE,
    KEY_JSON,
    KEY_JUNIT,
    KEY_HTML,
    KEY_PLOTS,
    KEY_SUMMARY
};

static const struct argp_option options[] = {
    {"format", KEY_FORMAT, "FORMAT", 0, "Print the report as " FORMAT_NAMES, 0},
    {"table", KEY_TABLE, "NAME", 0, "Print only this table", 0},
    {"json", KEY_JSON, "FILE", 0, "Write the verdict as JSON; - puts it alone on standard output",
     0},
    {"junit", KEY_JUNIT, "FILE", 0, "Write the assertions as JUnit XML", 0},
    {"html", KEY_HTML, "FILE", 0, "Write the report as one HTML file, with plots", 0},
    {"plots", KEY_PLOTS, "DIR", 0, "Write each plot as an SVG file", 0},
    {"summary", KEY_SUMMARY, "FILE", 0, "Append Markdown to a file such as $GITHUB_STEP_SUMMARY",
     0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    if (key < KEY_FORMAT || key > KEY_SUMMARY)
        return ARGP_ERR_UNKNOWN;
    struct output_options *output = state->input;
    const char **const targets[] = {&output->format, &output->table, &output->json,
                                    &output->junit,  &output->html,  &output->plots,
                                    &output->summary};
    struct error error;
    if (key == KEY_FORMAT && !format_find(argument, &error))
        argp_error(state, "%s", error.message);
    *targets[key - KEY_FORMAT] = argument;
    return 0;
}

const struct argp output_argp = {.options = options, .parser = parse_option};

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool write_rendering(const struct report *report, struct render_options rendering,
                            const char *path, struct error *error)
{
    struct buffer text = {0};
    bool ok = render_report(report, &rendering, &text, error) &&
              file_write_output(path, buffer_text(&text), text.length, error);
    buffer_release(&text);
    return ok;
}

static bool write_html(const struct report *report, const char *path, struct error *error)
{
    return write_rendering(report, (struct render_options){.format = "html"}, path, error);
}

static bool write_verdict(const struct report *report, const char *path, struct error *error)
{
    json_t *verdict = report_verdict(report);
    bool ok = verdict ? json_write_output(path, verdict, error) : error_no_memory(error);
    json_decref(verdict);
    return ok;
}

static bool write_junit(const struct report *report, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool ok = render_junit(report, &text, error) &&
              file_write_output(path, buffer_text(&text), text.length, error);
    buffer_release(&text);
    return ok;
}

static bool append(const char *path, const struct buffer *text, struct error *error)
{
    if (is_standard_output(path))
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
    struct buffer text = {0};
    bool ok = render_summary(report, &text, error) && append(path, &text, error);
    buffer_release(&text);
    return ok;
}

static bool streams_are_one(void)
{
    struct stat out;
    struct stat err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

/* The text may be a stranger's, and must not steer the terminal. */
static void tell(const char *heading, const char *text)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s: ", heading);
    for (; *text; text++)
        buffer_add(&line, (unsigned char)*text < ' ' ? " " : text, 1);
    fprintf(stderr, "%s\n", buffer_text(&line));
    buffer_release(&line);
}

/* Someone whose standard output goes to a file, or holds only data, still learns what went wrong.
 */
static void tell_trouble(const struct report *report, bool with_warnings)
{
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        if (with_warnings || finding->kind != FINDING_WARNING ||
            strcmp(finding->topic, "record") == 0)
            tell(finding_kind_name(finding->kind), finding->message);
    }
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        if (result->outcome == ASSERTION_FAILS || result->outcome == ASSERTION_UNMET)
            tell(result->is_precondition ? "precondition not met" : "assertion fails",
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
    bool printing = true;
    /* One that cannot be written does not cost the user the others. */
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        printing &= !is_standard_output(files[i].path);
        if (files[i].path && !files[i].write(report, files[i].path, &error))
            status = status_worst(status, command_fail(&error));
    }
    struct render_options rendering = {output->format, output->table, terminal_of(stdout)};
    if (printing && !write_rendering(report, rendering, "-", &error))
        status = status_worst(status, command_fail(&error));
    const struct format *format = format_find(output->format, &error);
    bool only_data = !printing || output->table || (format && format->for_programs);
    if (only_data || !streams_are_one())
        tell_trouble(report, only_data);
    return status;
}

enum status output_collate(const struct collate_options *collation,
                           const struct output_options *output)
{
    struct error error;
    struct report *report = collate_folder(collation, &error);
    enum status status = report ? output_report(report, output) : command_fail(&error);
    report_destroy(report);
    return status;
}
