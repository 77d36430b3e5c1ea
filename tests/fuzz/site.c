/* A site file, and the job script that it leads to. */
#include "harness/slurm/script.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    size_t length = 0;
    char *text = text_decode(data, size, "site.yaml", &length, &error);
    struct site *site = text ? site_parse(text, length, "site.yaml", &error) : NULL;
    struct slurm_request request;
    if (site && slurm_request_for_stage(site, STAGE_BUILD, &request, &error)) {
        struct script_context context = {.site = site, .program = "evenarm", .folder = "/run"};
        struct job job = {.submission = 1, .stage = STAGE_BUILD, .name = "build"};
        struct buffer script = {0};
        script_put(&script, &context, &job, &request, text);
        buffer_release(&script);
    }
    site_destroy(site);
    free(text);
    return 0;
}
