/* The options and the output of `query` and `history`. */
#include "collator/render/format.h"
#include "harness/cli/output.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"

const struct option_row query_output_option_rows[] = {
    {"db", "FILE", "The database (required)", OPTION_MEMBER(struct query_output_options, database)},
    {"format", "FORMAT", "Print the rows as " FORMAT_NAMES,
     OPTION_CALL(struct query_output_options, format, output_store_format)},
    {"json", "FILE", "Write the rows as JSON; - puts them alone on standard output",
     OPTION_MEMBER(struct query_output_options, json)},
    {"timeout", "TIME", "Give up after this long (default: 30s)",
     OPTION_READ(struct query_output_options, seconds, option_read_time), .data = "90s or 5m"},
    {0},
};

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
    SCOPED(buffer_release) struct buffer text = {0};
    value_put_exact(&text, number);
    table_add_number(table, number, UNIT_NONE, buffer_text(&text));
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

void query_output_fill(struct table *table, const json_t *answer,
                       query_output_cell_writer *write_cell, const void *context)
{
    const json_t *columns = json_object_get(answer, "columns");
    const json_t *rows = json_object_get(answer, "rows");
    size_t width = json_array_size(columns);
    for (size_t i = 0; i < width; i++)
        table_add_column(table, json_string_value(json_array_get(columns, i)),
                         holds_numbers(rows, i) ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t i = 0; i < width; i++)
            write_cell(table, json_string_value(json_array_get(columns, i)),
                       json_array_get(json_array_get(rows, row), i), context);
}

struct store *query_output_open(const struct query_output_options *options, struct query *query,
                                struct error *error)
{
    if (!options->database)
        options_fail("which database? Name it with --db, as in --db results/results.db");
    query->seconds = options->seconds > 0 ? options->seconds : QUERY_DEFAULT_SECONDS;
    return store_open(options->database, STORE_READ, error);
}

enum status query_output_print(const struct query_output_options *options, struct query query,
                               query_output_cell_writer *write_cell, const void *context)
{
    struct error error;
    struct store *store = query_output_open(options, &query, &error);
    json_auto_t *answer = store ? store_query(store, &query, &error) : NULL;
    store_close(store);
    if (!answer)
        return output_error(&error);
    SCOPED(table_release) struct table table = {0};
    query_output_fill(&table, answer, write_cell, context);
    return output_table(&table, options->format, answer, options->json, &error)
               ? STATUS_OK
               : output_error(&error);
}
