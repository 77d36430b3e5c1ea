/* Reads the file that `--operator` writes a line at a time, so that it may have any size. */
#include "engine/input/operator_text.h"

#include "schemas/util/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LINE_BYTES = 16 * PROBLEM_MAX_SITES /* a site takes at most "m32766 m32767 " */
};

bool operator_text_is_large(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size <= PROBLEM_MAX_FILE_BYTES)
        return false;
    char start[sizeof OPERATOR_TEXT_MARK] = "";
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    bool marked = fgets(start, sizeof start, stream) && strcmp(start, OPERATOR_TEXT_MARK) == 0;
    (void)fclose(stream);
    return marked;
}

static bool read_line(struct problem *problem, char *line, struct error *error)
{
    if (!strchr(line, '\n'))
        return error_set(error, STATUS_BAD_INPUT, "the line has no end; the file may be cut short");
    line[strcspn(line, "#\r\n")] = '\0';
    if (*line == '\0')
        return true;
    double coeff = 0;
    struct term term;
    const char *factors = number_scan_real(line, &coeff);
    if (!factors)
        return error_set(error, STATUS_BAD_INPUT, "expected a coefficient and then its term");
    return term_parse(problem, factors, &term, error) &&
           problem_add_observable(problem, term, coeff, error);
}

bool operator_text_load(struct problem *problem, const char *path, struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot read", path);
    const size_t terms_before = problem->observable_count;
    problem->any_size = true;
    char *line = malloc(LINE_BYTES);
    bool ok = line || error_no_memory(error);
    for (size_t number = 1; ok && line && fgets(line, LINE_BYTES, stream); number++)
        ok = read_line(problem, line, error) || error_prefix(error, "%s:%zu", path, number);
    if (ok && ferror(stream))
        ok = error_errno(error, STATUS_BAD_INPUT, "%s: cannot read", path);
    if (ok && problem->observable_count == terms_before)
        ok = error_at(error, (struct place){.file = path}, "holds no term");
    if (!ok)
        problem->observable_count = terms_before;
    free(line);
    (void)fclose(stream);
    return ok;
}
