/* `evenarm doctor`: what this machine can measure, and what makes it noisy. */
#include "harness/doctor/doctor.h"
#include "collator/render/format.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "schemas/util/alloc.h"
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
    for (enum doctor_topic topic = 0; topic < TOPIC_COUNT; topic++) {
        SCOPED(table_release) struct table table = {0};
        doctor_checks_to_table(results, topic, &table);
        if (topic > 0)
            putchar('\n');
        if (!table_print(&table, NULL, stdout, error))
            return false;
    }
    return true;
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
    SCOPED(doctor_checks_release) struct doctor_checks results = {0};
    if (!doctor_probe_machine(&facts, &results.arena, &error))
        return output_error(&error);
    doctor_checks_make(&results, &facts);
    json_auto_t *document = doctor_checks_to_json(&results);
    bool ok = (output_is_stdout(json) || print_tables(&results, &error)) &&
              (!json || json_write_output(json, document, &error));
    return ok ? STATUS_OK : output_error(&error);
}
