#include "tests/engine/helpers.h"

#include "engine/core/core.h"
#include "engine/input/load.h"
#include "schemas/util/buffer.h"

#include <stdlib.h>

void engine_scratch_enter(void)
{
    scratch_enter();
    setenv("OMP_NUM_THREADS", "1", 1);
    unsetenv("EVENARM_RESULT");
}

struct problem *problem_of(const char *text, const char *observable)
{
    struct error error;
    struct problem *problem = problem_parse(text, strlen(text), "in", &error);
    cr_assert(problem, "%s\nin: %.600s", error.message, text);
    cr_assert(!observable || observable_parse(problem, observable, "observable", &error), "%s",
              error.message);
    return problem;
}

const char *refusal_of(const char *text)
{
    struct error error;
    struct problem *problem = problem_parse(text, strlen(text), "in", &error);
    cr_assert(!problem, "accepted: %.600s", text);
    cr_expect_eq(error.status, STATUS_BAD_INPUT, "%s", error.message);
    return test_format("%s", error.message);
}

double propagated(const struct problem *problem)
{
    struct error error;
    const struct core_options options = {.partitions = 1, .threads = 1};
    struct core *core = core_create(problem, &options, MPI_COMM_NULL, &error);
    double value = 0;
    cr_assert(core && core_propagate(core, &value, &error), "%s", error.message);
    core_destroy(core);
    return value;
}

json_t *engine_result(const char *format, ...)
{
    struct buffer words = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&words, format, arguments);
    va_end(arguments);
    expect_status(shell("evenarm-engine run %s --json - > result.json", buffer_text(&words)), 0);
    buffer_release(&words);
    return scratch_read_json("result.json");
}

double metric_of(const json_t *result, const char *name)
{
    const json_t *value = json_object_get(json_object_get(result, "metrics"), name);
    cr_assert(json_is_number(value), "no metric %s", name);
    return json_number_value(value);
}
