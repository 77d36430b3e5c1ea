
#include "engine/input/csv.h"
#include "engine/input/values.h"
#include "engine/problem/parameters.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NO_COLUMN SIZE_MAX

struct sweep_reader {
    const struct problem *problem;
    size_t input_count;
    struct input_index index;
    struct csv csv;
    size_t *columns; /* of each input */
    size_t column_count;
    bool has_header;
    struct place title; /* the last line that was skipped as a title */
    const char *title_word;
    struct place mistyped; /* the first skipped line that looks like a row of values */
    const char *mistyped_word;
    size_t capacity;
    struct error *error;
};

/* A comma that is still inside a cell is no delimiter, and so is the decimal mark. */
static bool cell_parse(char *cell, double *value, struct error *error)
{
    if (cell[0] == '(' && cell[1 + strspn(cell + 1, "0123456789.,")] == ')' &&
        strchr(cell, ')')[1] == '\0')
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.60s\" may be negative; use a sign, not brackets", cell);
    char *comma = strchr(cell, ',');
    if (comma && comma == strrchr(cell, ',') && !strchr(cell, '.') && !strchr(cell, '(')) {
        *comma = '.';
        bool ok = value_parse(cell, value, error);
        *comma = ',';
        if (ok)
            return true;
    }
    return value_parse(cell, value, error);
}

static size_t count_names(const struct sweep_reader *reader)
{
    size_t count = 0;
    for (size_t i = 0, input = 0; i < reader->csv.count; i++)
        count += input_index_find(&reader->index, reader->csv.cells[i], &input);
    return count;
}

static bool holds_number(const struct csv *csv)
{
    struct error ignored;
    double value = 0;
    for (size_t i = 0; i < csv->count; i++)
        if (csv->cells[i][0] == '(' || cell_parse(csv->cells[i], &value, &ignored))
            return true;
    return false;
}

/* Such as "O.5", "0.5rad", "pi//4" or "nan". */
static bool resembles_value(const char *cell)
{
    static const char *const words[] = {"nan", "inf", "infinity", "na", "n/a", "none", "null"};
    for (size_t i = 0; i < ARRAY_COUNT(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    const char *start = cell + strspn(cell, "+-.,#'~");
    if (*start >= '0' && *start <= '9')
        return true;
    if (!*start || strchr(cell, ' '))
        return false;
    if (start > cell || strncasecmp(cell, "pi/", 3) == 0)
        return true;
    const char *mark = strpbrk(cell, ".,");
    return mark &&
           (strchr("0123456789", mark[1]) || cell[strspn(cell, "OolI.,0123456789")] == '\0');
}

/* Whether the cells from `first` on are 0, 1, 2 ..., one for each input, as pandas names columns.
 */
static bool counts_inputs(const struct sweep_reader *reader, size_t first)
{
    if (reader->csv.count != first + reader->input_count)
        return false;
    for (size_t input = 0; input < reader->input_count; input++) {
        int64_t number = 0;
        if (!number_parse_integer(reader->csv.cells[first + input], &number) ||
            number != (int64_t)input)
            return false;
    }
    return true;
}

static bool refuse_column(struct sweep_reader *reader, struct place place, const char *name)
{
    (void)input_refuse_name(reader->problem, name, reader->error);
    return error_prefix(reader->error, "%s:%d", place.file, place.line);
}

static bool read_header(struct sweep_reader *reader)
{
    struct csv *csv = &reader->csv;
    const char *unknown = NULL;
    for (size_t input = 0; input < reader->input_count; input++)
        reader->columns[input] = NO_COLUMN;
    for (size_t i = 0, input = 0; i < csv->count; i++) {
        if (!input_index_find(&reader->index, csv->cells[i], &input))
            unknown = unknown || csv->cells[i][0] == '\0' ? unknown : csv->cells[i];
        else if (reader->columns[input] != NO_COLUMN)
            return error_at(reader->error, csv->place, "two columns are named \"%.60s\"",
                            csv->cells[i]);
        else
            reader->columns[input] = i;
    }
    for (size_t input = 0; input < reader->input_count; input++) {
        struct input_label spare;
        if (reader->columns[input] == NO_COLUMN && unknown)
            return refuse_column(reader, csv->place, unknown);
        if (reader->columns[input] == NO_COLUMN && isnan(reader->problem->parameters[input]))
            return error_at(reader->error, csv->place, "no column for the parameter \"%s\"",
                            problem_input_name(reader->problem, input, &spare));
    }
    reader->column_count = csv->count;
    reader->has_header = true;
    /* With one column there is nothing to delimit, and "0,5" is a number. */
    if (csv->count == 1 && reader->input_count == 1 && csv->delimiter == ',')
        csv->delimiter = ';';
    return true;
}

static bool read_row(struct sweep_reader *reader, struct sweep *sweep)
{
    const struct csv *csv = &reader->csv;
    struct error *error = reader->error;
    if (csv->count > reader->column_count ||
        (!reader->has_header && csv->count < reader->column_count))
        return error_at(error, csv->place, "%zu values, but the %s %zu%s", csv->count,
                        reader->has_header ? "header has" : "problem takes", reader->column_count,
                        csv->delimiter == ',' && csv->count > reader->column_count
                            ? "; decimal commas need ';' between values"
                            : "");
    size_t used = sweep->row_count * reader->input_count;
    if (used + reader->input_count > SWEEP_MAX_VALUES || sweep->row_count == SWEEP_MAX_ROWS)
        return error_at(error, csv->place, "more than the limit of %d rows or %d values",
                        SWEEP_MAX_ROWS, SWEEP_MAX_VALUES);
    if (!ARRAY_RESERVE(sweep->values, reader->capacity, used + reader->input_count))
        return error_no_memory(error);
    for (size_t input = 0; input < reader->input_count; input++) {
        size_t column = reader->columns[input];
        double *value = &sweep->values[used + input];
        char empty[1] = "";
        struct input_label spare;
        if (column == NO_COLUMN)
            *value = reader->problem->parameters[input];
        else if (!cell_parse(column < csv->count ? csv->cells[column] : empty, value, error))
            return error_prefix(error, "%s:%d: %s", csv->name, csv->place.line,
                                problem_input_name(reader->problem, input, &spare));
    }
    sweep->row_count++;
    return true;
}

static bool read_record(struct sweep_reader *reader, struct sweep *sweep)
{
    const struct csv *csv = &reader->csv;
    if (reader->has_header || sweep->row_count > 0)
        return csv->comment || read_row(reader, sweep);
    /* numpy writes its header as a comment. */
    size_t names = count_names(reader);
    if (csv->comment ? names == csv->count : names > 0)
        return read_header(reader);
    if (csv->comment)
        return true;
    if (csv->cells[0][0] == '\0' && counts_inputs(reader, 1)) { /* after pandas' index */
        for (size_t input = 0; input < reader->input_count; input++)
            reader->columns[input] = input + 1;
        reader->column_count = csv->count;
        reader->has_header = true;
        return true;
    }
    if (!holds_number(csv)) {
        if (!reader->mistyped_word && resembles_value(csv->cells[0])) {
            reader->mistyped = csv->place;
            reader->mistyped_word = csv->cells[0];
        }
        reader->title = csv->place;
        reader->title_word = csv->cells[0];
        return true;
    }
    if (reader->mistyped_word)
        return error_at(
            reader->error, reader->mistyped,
            "\"%.60s\" is not a finite number; if the line is a title, start it with \"# \"",
            reader->mistyped_word);
    sweep->first_row_counts = counts_inputs(reader, 0);
    /* Where inputs have names, a header that misspells them must not pass for a title. */
    if (reader->title_word && reader->problem->input_names)
        return refuse_column(reader, reader->title, reader->title_word);
    return read_row(reader, sweep);
}

static bool read_records(struct sweep_reader *reader, struct sweep *sweep)
{
    for (size_t input = 0; input < reader->input_count; input++)
        reader->columns[input] = input;
    while (csv_next(&reader->csv, reader->error)) {
        if (reader->csv.count == 0)
            return sweep->row_count > 0 ||
                   error_at(reader->error, (struct place){.file = reader->csv.name},
                            "holds no row of values");
        if (!read_record(reader, sweep))
            break;
    }
    return false;
}

bool sweep_parse(struct sweep *sweep, const struct problem *problem, char *text, const char *name,
                 struct error *error)
{
    *sweep = (struct sweep){0};
    size_t input_count = problem_input_count(problem);
    if (input_count == 0)
        return error_at(error, (struct place){.file = name},
                        "the problem has no parameter to sweep");
    struct sweep_reader reader = {
        .problem = problem,
        .input_count = input_count,
        .csv = csv_start(text, name, input_count > 1),
        .columns = calloc(input_count, sizeof *reader.columns),
        .column_count = input_count,
        .error = error,
    };
    bool ok =
        reader.columns ? input_index_init(&reader.index, problem, error) : error_no_memory(error);
    ok = ok && read_records(&reader, sweep);
    free(reader.csv.cells);
    free(reader.columns);
    input_index_release(&reader.index);
    if (!ok) {
        text_make_valid(error->message);
        free(sweep->values);
        *sweep = (struct sweep){0};
    }
    return ok;
}

bool sweep_load(struct sweep *sweep, const struct problem *problem, const char *path,
                struct error *error)
{
    SCOPED_FREE char *text = text_read(path, SWEEP_MAX_FILE_BYTES, NULL, error);
    return text && sweep_parse(sweep, problem, text, path, error);
}
