/* `evenarm doctor`: what this machine can measure, and what makes it noisy; or a trial of a site.
 */
#include "harness/doctor/doctor.h"
#include "collator/render/format.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/doctor/site_probe.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

struct doctor_arguments {
    const char *json;
    const char *site;
    const char *folder;
    const char *job_folder;
};

static const struct option_row options[] = {
    {"site", "SITE", "Try a site file, or a named site, in a short Slurm job",
     OPTION_MEMBER(struct doctor_arguments, site)},
    {"out", "DIR", "With --site, the shared folder to try (default: the current one)",
     OPTION_MEMBER(struct doctor_arguments, folder)},
    {"json", "FILE", "Write it as JSON; - puts it alone on standard output",
     OPTION_MEMBER(struct doctor_arguments, json)},
    {"in-job", "DIR", "Do the work of the job that --site submits",
     OPTION_MEMBER(struct doctor_arguments, job_folder)},
    {0},
};

static const char help[] =
    "Says what this machine can measure and what makes it noisy, and what to do about "
    "either. It changes nothing, and exits with 0 whatever it finds.\n\n"
    "With --site, it submits a job that tries the site's modules, launcher, wrappers and shared "
    "folders, and says what to change in the site file. It then exits with 1 if a check failed."
    "\vExamples:\n"
    "  evenarm doctor\n"
    "  evenarm doctor --site my-cluster.yaml\n"
    "  srun --exclusive evenarm doctor --json node.json";

static bool print_tables(const struct doctor_checks *results, struct error *error)
{
    bool first = true;
    for (enum doctor_topic topic = 0; topic < TOPIC_COUNT; topic++) {
        SCOPED(table_release) struct table table = {0};
        doctor_checks_to_table(results, topic, &table);
        if (table.column_count == 0)
            continue;
        if (!first)
            putchar('\n');
        first = false;
        if (!table_print(&table, NULL, stdout, error))
            return false;
    }
    return true;
}

static bool write_results(const struct doctor_checks *results, const char *json,
                          struct error *error)
{
    json_auto_t *document = doctor_checks_to_json(results);
    return (output_is_stdout(json) || print_tables(results, error)) &&
           (!json || json_write_output(json, document, error));
}

static enum status check_machine(const char *json)
{
    struct error error;
    struct doctor_probe facts;
    SCOPED(doctor_checks_release) struct doctor_checks results = {0};
    if (!doctor_probe_machine(&facts, &results.arena, &error))
        return output_error(&error);
    doctor_checks_make(&results, &facts);
    return write_results(&results, json, &error) ? STATUS_OK : output_error(&error);
}

static enum status check_site(const struct doctor_arguments *arguments)
{
    struct error error;
    if (arguments->json && !file_check_output(arguments->json, &error))
        return output_error(&error);
    struct site *site = site_load(arguments->site, &error);
    if (!site)
        return output_error(&error);
    SCOPED(doctor_checks_release) struct doctor_checks results = {0};
    bool answered = site_probe_submit(site, arguments->folder ? arguments->folder : ".", stderr,
                                      &results, &error);
    site_destroy(site);
    if (!answered || !write_results(&results, arguments->json, &error))
        return output_error(&error);
    return doctor_checks_failed(&results) ? STATUS_FAILED : STATUS_OK;
}

enum status command_doctor_main(int argc, char **argv)
{
    struct doctor_arguments arguments = {0};
    const struct option_group groups[] = {{.rows = options, .values = &arguments}, {0}};
    struct text_list operands = options_parse(argc, argv, NULL, help, groups);
    if (operands.count > 0)
        options_fail("Too many arguments");
    if (arguments.folder && !arguments.site)
        options_fail("--out needs --site");
    struct error error;
    if (arguments.job_folder)
        return site_probe_work(arguments.job_folder, stderr, &error) ? STATUS_OK
                                                                     : output_error(&error);
    return arguments.site ? check_site(&arguments) : check_machine(arguments.json);
}
