/* What the harness parses around a launch: CPU lists, the loader's log, a launcher's variables, and
 * shell lines. */
#include "harness/launch/launcher.h"
#include "harness/measure/identity.h"
#include "harness/measure/programs.h"
#include "harness/process/process.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static void try_cpus(const char *text)
{
    struct cpus set;
    struct cpus again;
    if (cpus_parse(text, &set) &&
        (!cpus_parse(cpus_format(&set).text, &again) || !cpus_equal(&set, &again)))
        abort();
}

static void try_environment(const char *text)
{
    struct environment environment = {0};
    struct rank_place place;
    environment_apply(&environment, (const char *[]){"SLURM_PROCID=5", "SLURM_LOCALID=1",
                                                     "SLURM_NODEID=2", "PATH=/bin", NULL});
    environment_set(&environment, "SLURM_STEP_TASKS_PER_NODE", "%s", text);
    if (launcher_find("srun")->find_place(&environment, &place) && place.local_count < 2)
        abort();
    struct arena arena = {0};
    struct programs programs;
    struct error error;
    programs_find((const char *[]){"sh", "-c", text, NULL}, &environment, "/", PROGRAMS_ALL, &arena,
                  &programs, &error);
    arena_release(&arena);
    environment_release(&environment);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    try_cpus(text);
    try_environment(text);
    struct buffer quote = {0};
    process_quote_text(&quote, text);
    buffer_release(&quote);
    bool is_program = false;
    const char *file = loaded_parse_line(text, &is_program);
    if (file)
        loaded_matches("lib/*.so", file);
    free(text);
    return 0;
}
