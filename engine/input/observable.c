#include "engine/input/load.h"

#include "engine/input/fermion_text.h"
#include "engine/input/operator_text.h"
#include "engine/input/printed_operator.h"
#include "engine/input/sum_text.h"
#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <string.h>

static bool is_json(const char *text)
{
    text += strspn(text, " \t\n");
    if (*text == '[')
        text += 1 + strspn(text + 1, " \t\n");
    return *text == '{';
}

static bool parse_any(struct problem *problem, const char *text, const char *name,
                      struct error *error)
{
    if (fcidump_is_text(text))
        return fcidump_parse(problem, text, name, error);
    bool printed = printed_operator_is_text(text);
    if (!printed && is_json(text))
        return problem_json_parse_observable(problem, text, name, error);
    const char *at = text;
    return (printed ? printed_operator_scan(problem, &at, error)
                    : sum_text_scan(problem, &at, error)) ||
           error_locate(error, name, text, (size_t)(at - text));
}

bool observable_parse(struct problem *problem, const char *text, const char *name,
                      struct error *error)
{
    size_t before = problem->observable_count;
    bool ok = parse_any(problem, text, name, error);
    if (ok && problem->observable_count == before)
        ok = error_at(error, (struct place){.file = name}, "holds no term");
    if (!ok)
        problem->observable_count = before;
    return ok;
}

bool observable_load(struct problem *problem, const char *path, struct error *error)
{
    if (operator_text_is_large(path))
        return operator_text_load(problem, path, error);
    SCOPED_FREE char *text = text_read(path, PROBLEM_MAX_FILE_BYTES, NULL, error);
    return text && observable_parse(problem, text, path, error);
}
