/* Records of delimited text, as spreadsheets, pandas and numpy write them. */
#ifndef EVENARM_ENGINE_INPUT_CSV_H
#define EVENARM_ENGINE_INPUT_CSV_H

#include "schemas/util/error.h"

#include <stddef.h>

struct csv {
    char *at; /* cells are cut out of this text in place */
    const char *name;
    char delimiter; /* a blank stands for any run of blanks */
    int next_line;

    /* The record last read. */
    struct place place;
    bool comment; /* it began with '#', which was taken off */
    char **cells; /* unquoted and trimmed; free() the array after the last record */
    size_t count; /* less any empty cells at the end; 0 after the last record */
    size_t capacity;
};

/* The delimiter is the first of ';', tab, '|' and ',' that the last line holds outside quotes,
 * unless a first line "sep=X" names it. With none of them it is a blank, if `blanks_split`. */
struct csv csv_start(char *text, const char *name, bool blanks_split);

/* Reads the next record that is not empty. */
bool csv_next(struct csv *csv, struct error *error);

#endif
