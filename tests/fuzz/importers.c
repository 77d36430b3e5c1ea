/* Other tools' result files: the lenient JSON, each reader, and the arrangement as a data set. */
#include "collator/compare/compare.h"
#include "collator/import/arrange.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>

static void compare_with_itself(struct imported_file *file)
{
    struct error error;
    const struct import_file twins[] = {{"a.json", "a", file}, {"b.json", "b", file}};
    struct arrangement arrangement = {twins, 2, IMPORT_ARMS_FILES, "run", "fuzz", "", false};
    struct dataset *data = arrange_samples(&arrangement, &error);
    struct comparison_set *set = data ? comparison_set_create(data, NULL) : NULL;
    for (size_t i = 0; set && i < set->count; i++) {
        const struct comparison *comparison = &set->items[i];
        if (comparison->verdict == VERDICT_LOWER || comparison->verdict == VERDICT_HIGHER ||
            comparison->low > 1 || comparison->high < 1 || isinf(comparison->ratio))
            abort();
    }
    comparison_set_destroy(set);
    dataset_destroy(data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    size_t length = 0;
    char *text = text_decode(data, size, "fuzz.json", &length, &error);
    json_t *document = text ? imported_json_parse(text, length, "fuzz.json", &error) : NULL;
    if (text && !document)
        importer_explain_syntax(text, "fuzz.json", &error);
    struct imported_file *file =
        document ? imported_file_create(document, &(struct imported_options){0}, &error) : NULL;
    double value = 0;
    if (file && file->format->pick &&
        file->format->pick(document, file, (struct imported_query){"a", NULL}, &value, &error) ==
            IMPORTED_FOUND &&
        !isfinite(value))
        abort();
    if (file)
        compare_with_itself(file);
    imported_file_destroy(file);
    json_decref(document);
    free(text);
    return 0;
}
