/* Runs a fuzz target over the files in one folder, so that every finding stays a test. */
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "tests/fuzz/target.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *pattern = argc == 2 ? string_format("%s/*", argv[1]) : NULL;
    glob_t inputs = {0};
    int status = pattern && glob(pattern, 0, NULL, &inputs) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        struct error error;
        size_t size = 0;
        char *bytes = file_read(inputs.gl_pathv[i], 16 * MEBIBYTE, &size, &error);
        if (bytes) {
            LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
        } else {
            fprintf(stderr, "%s\n", error.message);
            status = EXIT_FAILURE;
        }
        free(bytes);
    }
    printf("replayed %zu inputs\n", inputs.gl_pathc);
    globfree(&inputs);
    free(pattern);
    return status;
}
