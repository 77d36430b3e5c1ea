/* Records, results and allocations. A record that was read is written and read back the same. */
#include "schemas/record/record.h"
#include "schemas/record/allocation.h"
#include "schemas/record/result.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static void round_trip(const struct record *record, struct arena *arena)
{
    struct record again;
    struct error error;
    json_t *first = record_to_json(record);
    json_t *second =
        record_from_json(first, "f", arena, &again, &error) ? record_to_json(&again) : NULL;
    if (!json_equal(first, second))
        abort();
    json_decref(first);
    json_decref(second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *document = json_loadb((const char *)data, size, JSON_REJECT_DUPLICATES, NULL);
    struct arena arena = {0};
    struct error error;
    struct record record;
    struct result result;
    struct allocation allocation;
    if (record_from_json(document, "f", &arena, &record, &error))
        round_trip(&record, &arena);
    if (allocation_from_json(document, "f", &arena, &allocation, &error))
        json_decref(allocation_to_json(&allocation));
    (void)result_from_json(document, "f", &arena, &result, &error);
    arena_release(&arena);
    json_decref(document);
    return 0;
}
