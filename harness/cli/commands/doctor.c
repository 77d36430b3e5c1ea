/* `evenarm doctor`: what this machine can measure, and what makes it noisy. */
#include "harness/doctor/doctor.h"
#include "collator/render/format.h"
#include "harness/cli/command.h"
#include "schemas/util/json.h"

#include <argp.h>
#include <string.h>

enum {
    KEY_JSON = 256
};

static const struct argp_option options[] = {
    {"json", KEY_JSON, "FILE", 0, "Write it as JSON; - puts it alone on standard output", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key != KEY_JSON)
        return ARGP_ERR_UNKNOWN;
    *(char **)state->input = value;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Says what this machine can measure and what makes it noisy, and what to do about "
           "either. It changes nothing, and exits with 0 whatever it finds."
           "\vExamples:\n"
           "  evenarm doctor\n"
           "  srun --exclusive evenarm doctor --json node.json",
};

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
    bool ok = document ? json_write_output(path, document, error) : error_no_memory(error);
    json_decref(document);
    return ok;
}

static enum status run(int argc, char **argv)
{
    char *json = NULL;
    if (argp_parse(&parser, argc, argv, 0, NULL, &json) != 0)
        return STATUS_BAD_INPUT;
    struct error error;
    struct doctor_probe facts;
    struct doctor_checks results = {0};
    bool only_json = json && strcmp(json, "-") == 0;
    bool ok = doctor_probe_machine(&facts, &results.arena, &error);
    if (ok)
        doctor_checks_make(&results, &facts);
    ok = ok && (only_json || print_tables(&results, &error)) &&
         (!json || write_json(&results, json, &error));
    doctor_checks_release(&results);
    return ok ? STATUS_OK : command_fail(&error);
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Say what this machine can measure, and what makes it noisy",
    .group = COMMAND_MEASURE,
    .run = run,
};
