#include "engine/input/csv.h"

#include "schemas/util/array.h"

#include <string.h>

/* The last line that could hold more than one cell. */
static const char *last_record(const char *text)
{
    const char *last = text;
    for (const char *line = text; *line;) {
        const char *first = line + strspn(line, " \t");
        char after = first[strcspn(first, " \t;|,\n")];
        if (*first != '#' && after != '\n' && after != '\0')
            last = line;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return last;
}

static bool line_holds(const char *line, char mark)
{
    for (bool quoted = false; *line && *line != '\n'; line++) {
        quoted ^= *line == '"';
        if (!quoted && *line == mark)
            return true;
    }
    return false;
}

struct csv csv_start(char *text, const char *name, bool blanks_split)
{
    struct csv csv = {.at = text, .name = name, .next_line = 1};
    if (strncmp(text, "sep=", 4) == 0 && text[4] && text[5] == '\n') {
        csv.delimiter = text[4];
        csv.at += 6;
        csv.next_line++;
        return csv;
    }
    const char *line = last_record(text);
    const char *mark = ";\t|,";
    while (*mark && !line_holds(line, *mark))
        mark++;
    csv.delimiter = (char)(*mark ? *mark : blanks_split ? ' ' : ',');
    return csv;
}

static void skip_blanks(struct csv *csv)
{
    csv->at += strspn(csv->at, csv->delimiter == '\t' ? " " : " \t");
}

/* Moves a quoted cell's text to `*end`. */
static bool unquote(struct csv *csv, char **end, struct error *error)
{
    for (csv->at++; *csv->at != '"' || csv->at[1] == '"'; csv->at++) {
        if (*csv->at == '\0')
            return error_at(error, csv->place, "a quote is never closed");
        csv->at += *csv->at == '"';
        csv->next_line += *csv->at == '\n';
        *(*end)++ = *csv->at;
    }
    csv->at++;
    return true;
}

/* `more` tells whether the record goes on. */
static bool take_cell(struct csv *csv, bool *more, struct error *error)
{
    skip_blanks(csv);
    char *cell = csv->at;
    char *end = cell;
    if (*cell == '"' && !csv->comment && !unquote(csv, &end, error))
        return false;
    while (*csv->at && *csv->at != '\n' && *csv->at != csv->delimiter)
        *end++ = *csv->at++;
    *more = *csv->at && *csv->at != '\n';
    csv->next_line += *csv->at == '\n';
    csv->at += *csv->at != '\0';
    while (end > cell && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    if (!ARRAY_RESERVE(csv->cells, csv->capacity, csv->count + 1))
        return error_no_memory(error);
    csv->cells[csv->count++] = cell + strspn(cell, " \t");
    return true;
}

/* A spreadsheet's "#N/A" or "#DIV/0!" is a cell, and its row must not vanish. */
static bool starts_comment(const struct csv *csv)
{
    if (*csv->at != '#')
        return false;
    size_t length = strspn(csv->at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    char after = csv->at[1 + length];
    return length < 2 || (after != '\0' && after != '\n' && after != csv->delimiter) ||
           (csv->delimiter == ' ' && after == ' ');
}

bool csv_next(struct csv *csv, struct error *error)
{
    csv->count = 0;
    while (csv->count == 0 && *csv->at) {
        csv->place = (struct place){.file = csv->name, .line = csv->next_line};
        skip_blanks(csv);
        csv->comment = starts_comment(csv);
        csv->at += csv->comment;
        for (bool more = true; more;)
            if (!take_cell(csv, &more, error))
                return false;
        while (csv->count > 0 && csv->cells[csv->count - 1][0] == '\0')
            csv->count--;
    }
    return true;
}
