/* Builds the text of job scripts, without I/O. Everything that a user wrote is quoted, except the
 * site's `setup` and `sbatch` lines, which are raw by design. */
#ifndef EVENARM_HARNESS_SLURM_SCRIPT_H
#define EVENARM_HARNESS_SLURM_SCRIPT_H

#include "harness/slurm/job.h"
#include "schemas/site/slurm_request.h"

struct script_context {
    const struct site *site;
    const struct campaign *campaign;
    const char *program; /* evenarm; absolute */
    const char *folder;  /* the run folder; absolute */
};

/* False (bad input) if sbatch --output cannot name a file under `folder`. */
bool script_check_folder(const char *folder, struct error *error);

/* Appends the #SBATCH lines that say what is asked for. */
void script_put_request(struct buffer *script, const struct site_stage *stage,
                        const struct slurm_request *request);

/* Appends the whole script. `commands` are what the job will start, shown as a comment. */
void script_put(struct buffer *script, const struct script_context *context, const struct job *job,
                const struct slurm_request *request, const char *commands);

/* The probe job of `evenarm doctor --site` writes these two files in its folder. The second names
 * the part of the script that is running: one of the steps below, or "module load NAME". */
#define SCRIPT_PROBE_LOG "probe.log"
#define SCRIPT_PROBE_STEP "step"
#define SCRIPT_STEP_SETUP "setup"
#define SCRIPT_STEP_PROGRAM "start evenarm"
#define SCRIPT_STEP_CHECKS "checks" /* written by evenarm itself */

/* Appends the probe job's script, which begins as a cell's does. `context` needs no campaign. */
void script_put_probe(struct buffer *script, const struct script_context *context, const char *name,
                      const struct slurm_request *request);

#endif
