#include "tests/support/validate.h"

struct outcome validate_formats(const char *paths)
{
    struct outcome outcome =
        shell("/usr/bin/python3 -B '%s' %s", test_source("tests/e2e/validate_formats.py"), paths);
    if (outcome.status == 127 || strstr(outcome.err, "ModuleNotFoundError"))
        cr_skip_test("this needs python3-jsonschema and python3-yaml");
    return outcome;
}
