#include "harness/cli/query_output.h"

#include "collator/render/format.h"
#include "harness/cli/command.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <string.h>

enum {
    KEY_DB = 0x4100,
    KEY_FORMAT,
    KEY_JSON,
    KEY_TIMEOUT
};

static const struct argp_option known_options[] = {
    {"db", KEY_DB, "FILE", 0, "The database (required)", 0},
    {"format", KEY_FORMAT, "FORMAT", 0, "Print the rows as " FORMAT_NAMES, 0},
    {"json", KEY_JSON, "FILE", 0, "Write the rows as JSON; - puts them alone on standard output",
     0},
    {"timeout", KEY_TIMEOUT, "TIME", 0, "Give up after this long (default: 30s)", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct query_output_options *options = state->input;
    struct error error;
    switch (key) {
    case ARGP_KEY_INIT:
        options->seconds = QUERY_DEFAULT_SECONDS;
        break;
    case KEY_DB:
        options->database = argument;
        break;
    case KEY_FORMAT:
        if (!format_find(argument, &error))
            argp_error(state, "%s", error.message);
        options->format = argument;
        break;
    case KEY_JSON:
        options->json = argument;
        break;
    case KEY_TIMEOUT:
        if (!number_parse_seconds(argument, &options->seconds) || options->seconds <= 0)
            argp_error(state, "--timeout takes a time such as 90s or 5m, not \"%s\"", argument);
        break;
    case ARGP_KEY_END:
        if (!options->database)
            argp_error(state, "which database? Name it with --db, as in --db results/results.db");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp query_output_argp = {.options = known_options, .parser = parse_option};

void query_output_write_cell(struct table *table, const char *column, const json_t *value,
                             const void *context)
{
    (void)column;
    (void)context;
    if (!json_is_number(value)) {
        table_add_text(table, json_string_value(value));
        return;
    }
    struct value number = json_is_integer(value) ? value_integer(json_integer_value(value))
                                                 : value_real(json_real_value(value));
    struct buffer text = {0};
    value_put_exact(&text, number);
    table_add_number(table, number, UNIT_NONE, buffer_text(&text));
    table->failed |= text.failed;
    buffer_release(&text);
}

static bool holds_numbers(const json_t *rows, size_t column)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_array_get(json_array_get(rows, i), column);
        if (!json_is_null(value))
            return json_is_number(value);
    }
    return false;
}

static bool print_rows(const json_t *answer, const char *format,
                       query_output_cell_writer *write_cell, const void *context,
                       struct error *error)
{
    const json_t *columns = json_object_get(answer, "columns");
    const json_t *rows = json_object_get(answer, "rows");
    size_t width = json_array_size(columns);
    struct table table = {0};
    for (size_t i = 0; i < width; i++)
        table_add_column(&table, json_string_value(json_array_get(columns, i)),
                         holds_numbers(rows, i) ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t i = 0; i < width; i++)
            write_cell(&table, json_string_value(json_array_get(columns, i)),
                       json_array_get(json_array_get(rows, row), i), context);
    bool ok = table_print(&table, format, stdout, error);
    table_release(&table);
    return ok;
}

enum status query_output_print(const struct query_output_options *options, struct query query,
                               query_output_cell_writer *write_cell, const void *context)
{
    struct error error;
    query.seconds = options->seconds;
    struct store *store = store_open(options->database, STORE_READ, &error);
    json_t *answer = store ? store_query(store, &query, &error) : NULL;
    store_close(store);
    bool printing = !options->json || strcmp(options->json, "-") != 0;
    bool ok = answer && (!options->json || json_write_output(options->json, answer, &error)) &&
              (!printing || print_rows(answer, options->format, write_cell, context, &error));
    json_decref(answer);
    return ok ? STATUS_OK : command_fail(&error);
}
