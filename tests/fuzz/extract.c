/* The same text as a JSON pointer, and as a program's output. */
#include "harness/extract/internal.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = strndup((const char *)data, size);
    json_t *document = json_pack("{s:[i,{s:i}],s:n}", "a/b", 1, "~", 2, "");
    if (!text || !document)
        abort();
    select_by_pointer(document, text, &error);

    static const char *const patterns[] = {"[0-9.]*", "t=([^ ]*)|^x$"};
    struct metric metric = {0};
    if (select_by_pattern(patterns[size % 2], (enum metric_take)(size % (TAKE_MEAN + 1)), text,
                          strlen(text), &metric, &error) == IMPORTED_FOUND &&
        !isfinite(metric.real))
        abort();
    json_decref(document);
    free(text);
    return 0;
}
