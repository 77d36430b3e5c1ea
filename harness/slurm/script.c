#include "harness/slurm/script.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/slurm_time.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    COMMENT_LINES = 16
};

/* After sbatch --export=NONE, srun would hand the ranks none of the launch's variables. */
#define EXPORT_TO_RANKS "export SLURM_EXPORT_ENV=ALL\n"

/* A test's own srun or mpirun may start more ranks than its job has tasks. The variables are those
 * of srun, OpenMPI 4 and OpenMPI 5. */
#define ALLOW_MORE_RANKS                                              \
    "export SLURM_OVERCOMMIT=1 OMPI_MCA_rmaps_base_oversubscribe=1\n" \
    "export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe\n"

bool script_check_folder(const char *folder, struct error *error)
{
    for (const char *at = folder; *at; at++)
        if (*at == '\\' || iscntrl((unsigned char)*at))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: Slurm cannot write logs under a path with a backslash or a "
                             "control character; choose another --out",
                             folder);
    return true;
}

/* sbatch reads these lines itself: it knows quotes, backslashes and "#", and expands nothing. */
static void put_option(struct buffer *script, const char *name, const char *value)
{
    if (!value)
        return;
    const char *quote = strpbrk(value, " \"'\\#") ? "\"" : "";
    buffer_printf(script, "#SBATCH --%s=%s", name, quote);
    for (const char *at = value; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_putc(script, '\\');
        buffer_putc(script, *at);
    }
    buffer_printf(script, "%s\n", quote);
}

static void put_count(struct buffer *script, const char *name, int count)
{
    if (count)
        buffer_printf(script, "#SBATCH --%s=%d\n", name, count);
}

static void put_memory(struct buffer *script, const char *name, int64_t bytes)
{
    int64_t mebibytes = (bytes - 1) / (int64_t)MEBIBYTE + 1;
    if (bytes == SITE_ALL_MEMORY)
        buffer_printf(script, "#SBATCH --%s=0\n", name);
    else if (bytes && mebibytes % 1024)
        buffer_printf(script, "#SBATCH --%s=%" PRId64 "M\n", name, mebibytes);
    else if (bytes)
        buffer_printf(script, "#SBATCH --%s=%" PRId64 "G\n", name, mebibytes / 1024);
}

void script_put_request(struct buffer *script, const struct site_stage *stage,
                        const struct slurm_request *request)
{
    put_option(script, "account", stage->account);
    put_option(script, "partition", stage->partition);
    put_option(script, "qos", stage->qos);
    if (request->nodes_max > request->nodes)
        buffer_printf(script, "#SBATCH --nodes=%d-%d\n", request->nodes, request->nodes_max);
    else
        put_count(script, "nodes", request->nodes);
    put_count(script, "ntasks", request->tasks);
    put_count(script, "ntasks-per-node", request->tasks_per_node);
    put_count(script, "cpus-per-task", request->cpus_per_task);
    if (request->exclusive)
        buffer_puts(script, "#SBATCH --exclusive\n");
    if (request->seconds)
        put_option(script, "time", slurm_time_format(request->seconds).text);
    put_memory(script, "mem", request->memory_bytes);
    put_memory(script, "mem-per-cpu", request->memory_per_cpu_bytes);
    for (size_t i = 0; i < stage->sbatch.count; i++)
        buffer_printf(script, "#SBATCH %s\n", stage->sbatch.items[i]);
    /* Of an option that is given twice sbatch takes the last, so the cell's follow the site's. */
    put_count(script, "gpus-per-node", request->gpus_per_node);
    for (size_t i = 0; i < request->sbatch.count; i++)
        buffer_printf(script, "#SBATCH %s\n", request->sbatch.items[i]);
}

static void put_log(struct buffer *script, const struct script_context *context, const char *file)
{
    SCOPED(buffer_release) struct buffer pattern = {0};
    for (const char *at = context->folder; *at; at++) {
        if (*at == '%')
            buffer_putc(&pattern, '%');
        buffer_putc(&pattern, *at);
    }
    buffer_printf(&pattern, "/%s", file);
    put_option(script, "output", buffer_text(&pattern));
    buffer_puts(script, "#SBATCH --open-mode=append\n");
}

static void put_step(struct buffer *script, const char *step_file, const char *step)
{
    if (!step_file)
        return;
    buffer_puts(script, "printf %s ");
    buffer_put_shell_word(script, step);
    buffer_puts(script, " >");
    buffer_put_shell_word(script, step_file);
    buffer_putc(script, '\n');
}

/* Unless `step_file` is NULL, the script notes there which part of it is running. */
static void put_environment(struct buffer *script, const struct site *site, int threads,
                            const char *step_file)
{
    put_step(script, step_file, SCRIPT_STEP_SETUP);
    if (site->modules.count)
        buffer_puts(script, "command -v module >/dev/null || . /etc/profile\n");
    buffer_puts(script, "set -e\n");
    for (size_t i = 0; i < site->setup.count; i++)
        buffer_printf(script, "%s\n", site->setup.items[i]);
    for (size_t i = 0; i < site->modules.count; i++) {
        SCOPED(buffer_release) struct buffer line = {0};
        buffer_puts(&line, "module load ");
        buffer_put_shell_word(&line, site->modules.items[i]);
        put_step(script, step_file, line.data);
        buffer_printf(script, "%s\n", line.data);
    }
    if (threads)
        buffer_printf(script, "export OMP_NUM_THREADS=%d\n", threads);
    for (size_t i = 0; i < site->env.count; i++) {
        buffer_printf(script, "export %s=", site->env.items[i].name);
        buffer_put_shell_word(script, site->env.items[i].value);
        buffer_putc(script, '\n');
    }
}

static void put_comment(struct buffer *script, const char *text)
{
    for (int lines = 0; *text && lines < COMMENT_LINES; lines++) {
        buffer_puts(script, "#   ");
        for (; *text && *text != '\n'; text++)
            buffer_putc(script, (char)(iscntrl((unsigned char)*text) ? '?' : *text));
        buffer_putc(script, '\n');
        text += strspn(text, "\n");
    }
    if (*text)
        buffer_puts(script, "#   ...\n");
}

/* With `exec`, Slurm waits for evenarm after a SIGTERM, and not for a shell that dies of it. */
static void put_command(struct buffer *script, const struct script_context *context,
                        const struct job *job)
{
    buffer_puts(script, "exec ");
    buffer_put_shell_word(script, context->program);
    buffer_printf(script, " job --submission %d --stage %s", job->submission,
                  stage_names[job->stage]);
    if (job->cell) {
        buffer_puts(script, " --cell ");
        buffer_put_shell_word(script, job->cell->name);
    }
    buffer_putc(script, ' ');
    buffer_put_shell_word(script, context->folder);
    buffer_putc(script, '\n');
}

void script_put(struct buffer *script, const struct script_context *context, const struct job *job,
                const struct slurm_request *request, const char *commands)
{
    static const char *const purposes[STAGE_COUNT] = {
        [STAGE_BUILD] = "Builds the arms.",
        [STAGE_GATES] = "Runs each arm's test gate. If one is red, Slurm cancels the cells.",
        [STAGE_CELL] = "Measures the cell's missing reps, every arm in each, and writes records.",
        [STAGE_REPORT] = "Collates the records once the other jobs have ended, however they did.",
    };
    buffer_puts(script, "#!/bin/bash\n");
    put_option(script, "job-name", job->name);
    script_put_request(script, &context->site->stages[job->stage], request);
    put_log(script, context, job_path(context->campaign, job, ".log").text);
    buffer_putc(script, '\n');
    if (job->stage == STAGE_BUILD || job->stage == STAGE_GATES)
        buffer_puts(script, ALLOW_MORE_RANKS);
    put_environment(script, context->site, request->threads, NULL);
    if (job->stage != STAGE_REPORT)
        buffer_puts(script, EXPORT_TO_RANKS);
    buffer_printf(script, "\n# %s\n", purposes[job->stage]);
    put_comment(script, commands);
    put_command(script, context, job);
}

void script_put_probe(struct buffer *script, const struct script_context *context, const char *name,
                      const struct slurm_request *request)
{
    SCOPED_FREE char *step_file = path_join(context->folder, SCRIPT_PROBE_STEP);
    buffer_puts(script, "#!/bin/bash\n");
    put_option(script, "job-name", name);
    script_put_request(script, &context->site->stages[STAGE_CELL], request);
    put_log(script, context, SCRIPT_PROBE_LOG);
    buffer_putc(script, '\n');
    put_environment(script, context->site, 0, step_file);
    buffer_puts(script, EXPORT_TO_RANKS);
    put_step(script, step_file, SCRIPT_STEP_PROGRAM);
    buffer_puts(script, "exec ");
    buffer_put_shell_word(script, context->program);
    buffer_puts(script, " doctor --in-job ");
    buffer_put_shell_word(script, context->folder);
    buffer_putc(script, '\n');
}
