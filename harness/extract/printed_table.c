/* Reads one column of a printed table. Each row is a case, named by its first field. */
#include "harness/extract/internal.h"

#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <string.h>

enum {
    MOST_FIELDS = 128
};

/* What separates the fields of a line. */
enum table_separator {
    SEPARATOR_BAR,
    SEPARATOR_COMMA,
    SEPARATOR_GAP, /* a tab, or two spaces or more, so that a field may hold single spaces */
    SEPARATOR_SPACE,
};

struct line_fields {
    const char *starts[MOST_FIELDS];
    size_t lengths[MOST_FIELDS];
    size_t count;
};

struct printed_table {
    const char *text; /* all of the output */
    enum table_separator separator;
    bool framed; /* lines begin with a bar */
    size_t field_count;
    size_t column;
};

static const char *line_end(const char *line)
{
    return line + strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    line = line_end(line);
    return line + (*line == '\n');
}

static bool is_blank(const char *line)
{
    return line + strspn(line, " \t") == line_end(line);
}

static bool is_rule(const char *line)
{
    return !is_blank(line) && line + strspn(line, " \t-=+|:_") == line_end(line);
}

static bool separates(const char *at, enum table_separator separator)
{
    if (separator == SEPARATOR_BAR || separator == SEPARATOR_COMMA)
        return *at == (separator == SEPARATOR_BAR ? '|' : ',');
    return *at == '\t' ||
           (*at == ' ' && (separator == SEPARATOR_SPACE || at[1] == ' ' || at[1] == '\t'));
}

/* Fields are trimmed. Those past MOST_FIELDS are left out. */
static void split_line(const struct printed_table *table, const char *line,
                       struct line_fields *fields)
{
    const char *end = line_end(line);
    const char *at = line + strspn(line, " \t");
    at += table->framed && *at == '|';
    for (fields->count = 0; fields->count < MOST_FIELDS && at <= end; at++) {
        const char *start = at += strspn(at, " \t");
        while (at < end && !separates(at, table->separator))
            at++;
        size_t length = (size_t)(at - start);
        while (length > 0 && (start[length - 1] == ' ' || start[length - 1] == '\t'))
            length--;
        if (length == 0 && at == end)
            break;
        fields->starts[fields->count] = start;
        fields->lengths[fields->count++] = length;
    }
}

static enum table_separator find_separator(const char *header)
{
    size_t length = (size_t)(line_end(header) - header);
    if (memchr(header, '|', length))
        return SEPARATOR_BAR;
    const char *row = next_line(header);
    while (is_rule(row))
        row = next_line(row);
    if (memchr(header, ',', length) && memchr(row, ',', (size_t)(line_end(row) - row)))
        return SEPARATOR_COMMA;
    struct line_fields titles;
    struct line_fields values;
    split_line(&(struct printed_table){.separator = SEPARATOR_GAP}, header, &titles);
    split_line(&(struct printed_table){.separator = SEPARATOR_GAP}, row, &values);
    return titles.count > 1 && titles.count == values.count ? SEPARATOR_GAP : SEPARATOR_SPACE;
}

static int line_number(const struct printed_table *table, const char *line)
{
    return text_place("", table->text, (size_t)(line - table->text)).line;
}

/* `column` is a title, or else a number from 1. */
static bool read_header(struct printed_table *table, const char *header, const char *column,
                        struct error *error)
{
    table->separator = find_separator(header);
    table->framed = header[strspn(header, " \t")] == '|';
    struct line_fields titles;
    split_line(table, header, &titles);
    table->field_count = titles.count;
    SCOPED(buffer_release) struct buffer known = {0};
    size_t found = 0;
    for (size_t i = 1; i < titles.count; i++) {
        buffer_printf(&known, "%s\"%.*s\"", i > 1 ? ", " : "", (int)titles.lengths[i],
                      titles.starts[i]);
        if (strlen(column) == titles.lengths[i] &&
            memcmp(column, titles.starts[i], titles.lengths[i]) == 0) {
            table->column = i;
            found++;
        }
    }
    int64_t number = 0;
    if (!found && number_parse_integer(column, &number) && number > 1 &&
        (size_t)number <= titles.count) {
        table->column = (size_t)number - 1;
        found = 1;
    }
    return found == 1 ||
           error_set(error, STATUS_INCOMPLETE, "line %d: the table has %s column \"%s\" among %s",
                     line_number(table, header), found ? "more than one" : "no", column,
                     known.length ? buffer_text(&known) : "its titles");
}

/* Between bars or commas, a row may leave its last fields empty. */
static bool is_row(const struct printed_table *table, const char *line, struct line_fields *fields)
{
    if (is_blank(line) || is_rule(line))
        return false;
    split_line(table, line, fields);
    if (table->separator == SEPARATOR_BAR || table->separator == SEPARATOR_COMMA)
        return fields->count > 1 && fields->count <= table->field_count;
    return fields->count == table->field_count;
}

/* A row without a figure in the column gives no case. */
static bool add_row(const struct printed_table *table, const struct line_fields *fields,
                    struct case_list *cases, struct error *error)
{
    size_t length = table->column < fields->count ? fields->lengths[table->column] : 0;
    if (length == 0 || (length == 1 && *fields->starts[table->column] == '-'))
        return true;
    length -= length > 1 && fields->starts[table->column][length - 1] == '%';
    SCOPED_FREE char *figure = xstrndup(fields->starts[table->column], length);
    SCOPED_FREE char *name = xstrndup(fields->starts[0], fields->lengths[0]);
    const struct match match = {.text = figure,
                                .start = figure,
                                .end = figure + length,
                                .number = figure,
                                .number_end = figure + length};
    struct value value;
    if (!printed_number_read(&match, false, &value, error))
        return error_set(error, STATUS_INCOMPLETE, "row \"%.100s\" has \"%.100s\", not a number",
                         name, figure);
    return case_list_add(cases, name, value, error);
}

/* Moves `*line` from the header to the line after the table. */
static bool read_rows(const struct printed_table *table, const char **line, struct case_list *cases,
                      struct error *error)
{
    const char *row = next_line(*line);
    while (is_rule(row))
        row = next_line(row);
    struct line_fields fields;
    for (; is_row(table, row, &fields); row = next_line(row))
        if (!add_row(table, &fields, cases, error))
            return error_prefix(error, "line %d", line_number(table, row));
    *line = row;
    /* Ending the table at a misshapen row would silently lose the rows after it. */
    if (!is_blank(row) && !is_rule(row) && is_row(table, next_line(row), &fields) &&
        table->column < fields.count && strchr("0123456789.-+", *fields.starts[table->column]))
        return error_set(error, STATUS_INCOMPLETE,
                         "line %d lies within the table, but lacks its %zu fields",
                         line_number(table, row), table->field_count);
    return true;
}

static bool read_tables(const struct campaign_metric *wanted, struct matcher *matcher,
                        struct case_list *cases, struct error *error)
{
    const char *read_to = NULL;
    struct match match;
    enum imported_answer answer;
    while ((answer = matcher_next(matcher, &match, error)) == IMPORTED_FOUND) {
        const char *line = match.start;
        if (read_to && line < read_to)
            continue;
        while (line > match.text && line[-1] != '\n')
            line--;
        struct printed_table table = {.text = match.text};
        if (!read_header(&table, line, wanted->column, error) ||
            !read_rows(&table, &line, cases, error))
            return false;
        read_to = line;
    }
    return answer == IMPORTED_ABSENT;
}

enum imported_answer printed_table_read(const struct campaign_metric *wanted, const char *text,
                                        size_t length, struct case_list *cases, struct error *error)
{
    struct matcher *matcher = matcher_create(wanted->pattern, text, length, error);
    bool ok = matcher && read_tables(wanted, matcher, cases, error);
    matcher_destroy(matcher);
    if (!ok)
        return IMPORTED_BROKEN;
    if (cases->names.count > 0)
        return IMPORTED_FOUND;
    error_format(error, STATUS_INCOMPLETE, "no table with rows has a header that matches %s",
                 wanted->pattern);
    return IMPORTED_ABSENT;
}
