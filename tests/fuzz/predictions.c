/* A predictor's answer, and a run folder's predictions.json. What is read can be written. */
#include "schemas/record/prediction.h"
#include "schemas/util/json.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct predictions predictions = {0};
    struct prediction answer = {0};
    json_t *document = json_loadb((const char *)data, size, 0, NULL);
    if (!document)
        return 0;
    prediction_take_answer(&answer, document, "answer", &predictions.arena, &error);
    if (predictions_from_json(document, "predictions", &predictions, &error)) {
        json_t *written = predictions_to_json(&predictions);
        if (!written)
            abort();
        json_decref(written);
    }
    json_decref(document);
    arena_release(&predictions.arena);
    return 0;
}
