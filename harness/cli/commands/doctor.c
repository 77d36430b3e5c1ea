/* `evenarm doctor`: what this machine can measure, and what makes it noisy. */
#include "harness/doctor/doctor.h"
#include "collator/render/format.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "schemas/util/json.h"

static const struct option_row options[] = {
    {"json", "FILE", "Write it as JSON; - puts it alone on standard output",
     .store = option_store_text},
    {0},
};

static const char help[] =
    "Says what this machine can measure and what makes it noisy, and what to do about "
    "either. It changes nothing, and exits with 0 whatever it finds."
    "\vExamples:\n"
    "  evenarm doctor\n"
    "  srun --exclusive evenarm doctor --json node.json";

static bool print_tables(const struct doctor_checks *results, struct error *error)
{
    bool ok = true;
    for (enum doctor_topic topic = 0; ok && topic < TOPIC_COUNT; topic++) {
        struct table table = {0};
        doctor_checks_to_table(results, topic, &table);
        if (topic > 0)
            putchar('\n');
        ok = table_print(&table, NULL, stdout, error);
        table_release(&table);
    }
    return ok;
}

static bool write_json(const struct doctor_checks *results, const char *path, struct error *error)
{
    json_t *document = doctor_checks_to_json(results);
    bool ok = json_write_output(path, document, error);
    json_decref(document);
    return ok;
}

enum status command_doctor_main(int argc, char **argv)
{
    const char *json = NULL;
    const struct option_group groups[] = {{.rows = options, .values = &json}, {0}};
    struct text_list operands = options_parse(argc, argv, NULL, help, groups);
    if (operands.count > 0)
        options_fail("Too many arguments");
    struct error error;
    struct doctor_probe facts;
    struct doctor_checks results = {0};
    bool ok = doctor_probe_machine(&facts, &results.arena, &error);
    if (ok)
        doctor_checks_make(&results, &facts);
    ok = ok && (output_is_stdout(json) || print_tables(&results, &error)) &&
         (!json || write_json(&results, json, &error));
    doctor_checks_release(&results);
    return ok ? STATUS_OK : output_error(&error);
}
