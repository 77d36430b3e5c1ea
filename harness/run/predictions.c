/* Stores predictions in a run folder, with the input files that are needed to replay them. */
#include "harness/run/run.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_COPIED_BYTES (64 * MEBIBYTE) /* a larger input is only hashed */

/* The copy's name ends with the original's, since programs choose a format by extension. */
const char *run_input_copy_path(struct arena *arena, const char *folder,
                                const struct predictor_file *input)
{
    const char *slash = strrchr(input->path, '/');
    return arena_printf(arena, "%s/" PREDICTIONS_INPUTS "/%s-%s", folder, input->sha256,
                        slash ? slash + 1 : input->path);
}

static bool copy_input(const struct predictor_file *input, const char *folder, struct arena *arena,
                       struct error *error)
{
    const char *copy = run_input_copy_path(arena, folder, input);
    struct stat status;
    if (file_exists(copy))
        return true;
    if (stat(input->path, &status) == 0 && (size_t)status.st_size > MAX_COPIED_BYTES)
        return true;
    const char *inputs = arena_printf(arena, "%s/" PREDICTIONS_INPUTS, folder);
    size_t length = 0;
    SCOPED_FREE char *bytes = file_read(input->path, MAX_COPIED_BYTES, &length, error);
    return bytes && folder_make(inputs, error) && file_write(copy, bytes, length, 0, error);
}

bool run_store_predictions(const struct predictions *predictions, const char *folder,
                           struct error *error)
{
    if (!predictions)
        return true;
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < predictions->count; i++)
        for (size_t j = 0; j < predictions->items[i].input_count; j++)
            if (!copy_input(&predictions->items[i].inputs[j], folder, &arena, error))
                return false;
    SCOPED_FREE char *path = path_join(folder, PREDICTIONS_FILE);
    return json_write_file(path, predictions_to_json(predictions), FILE_DURABLE, error);
}
