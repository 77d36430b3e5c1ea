#include "harness/launch/launcher.h"

#include "schemas/util/array.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

static bool site_sets(const struct launcher_job *job, const char *option)
{
    for (size_t i = 0; i < job->arguments.count; i++)
        if (job->arguments.items[i][0] == '-' && strstr(job->arguments.items[i], option))
            return true;
    return false;
}

/* By default, launchers fill the first node before they use the second. */
static int ranks_per_node(const struct launcher_job *job)
{
    return (job->ranks + job->nodes - 1) / job->nodes;
}

static void add_option(struct words *words, const char *option, int value)
{
    words_add(words, "%s", option);
    words_add(words, "%d", value);
}

static void map_openmpi(const struct launcher_job *job, struct words *words)
{
    words_add(words, "--map-by");
    /* A fixed count on each node could leave the last one empty: 4 ranks on 3 nodes as 2 + 2. */
    if (job->ranks % job->nodes == 0)
        words_add(words, "ppr:%d:node:OVERSUBSCRIBE", ranks_per_node(job));
    else
        words_add_all(words, WORDS("node:OVERSUBSCRIBE", "--rank-by", "slot"));
}

static void shape_openmpi(const struct launcher_job *job, struct words *words)
{
    add_option(words, "-n", job->ranks);
    if (job->nodes && !site_sets(job, "map-by") && !site_sets(job, "npernode"))
        map_openmpi(job, words);
    else if (!site_sets(job, "oversubscribe"))
        words_add(words, "--oversubscribe");
    if (!site_sets(job, "bind-to"))
        words_add_all(words, WORDS("--bind-to", "none"));
    if (job->as_root)
        words_add(words, "--allow-run-as-root");
}

static void shape_srun(const struct launcher_job *job, struct words *words)
{
    words_add(words, "--ntasks=%d", job->ranks);
    if (job->nodes) {
        words_add(words, "--nodes=%d", job->nodes);
        words_add(words, "--ntasks-per-node=%d", ranks_per_node(job));
    }
    /* There is no --cpus-per-task. It implies --exact, which would confine the step to a part of
     * the job's CPUs and memory. */
    if (job->overlaps)
        words_add(words, "--overlap");
    words_add(words, "--cpu-bind=none");
    words_add(words, "--kill-on-bad-exit=1");
}

/* Hydra gives each node this many ranks in turn. An uneven count is dealt one at a time,
 * since 4 ranks on 3 nodes would otherwise run as 2 + 2 + 0. */
static int ranks_per_turn(const struct launcher_job *job)
{
    return job->ranks % job->nodes == 0 ? ranks_per_node(job) : 1;
}

static void shape_mpich(const struct launcher_job *job, struct words *words)
{
    add_option(words, "-n", job->ranks);
    if (job->nodes && !site_sets(job, "ppn") && !site_sets(job, "perhost"))
        add_option(words, "-ppn", ranks_per_turn(job));
}

static void shape_intelmpi(const struct launcher_job *job, struct words *words)
{
    /* Intel MPI pins by default, and under Slurm ignores -ppn by default. */
    words_add_all(words, WORDS("-genv", "I_MPI_PIN", "0"));
    words_add_all(words, WORDS("-genv", "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "0"));
    shape_mpich(job, words);
}

static void shape_pals(const struct launcher_job *job, struct words *words)
{
    add_option(words, "-n", job->ranks);
    if (job->nodes && !site_sets(job, "ppn"))
        add_option(words, "--ppn", ranks_per_node(job));
    if (!site_sets(job, "cpu-bind"))
        words_add_all(words, WORDS("--cpu-bind", "none"));
}

static bool read_count(const struct environment *environment, const char *name, int *count)
{
    const char *text = environment_get(environment, name);
    int64_t value = 0;
    if (!text || !number_parse_integer(text, &value) || value < 0 || value > INT_MAX)
        return false;
    *count = (int)value;
    return true;
}

static bool place_openmpi(const struct environment *environment, struct rank_place *place)
{
    return read_count(environment, "OMPI_COMM_WORLD_RANK", &place->rank) &&
           read_count(environment, "OMPI_COMM_WORLD_LOCAL_RANK", &place->local_rank) &&
           read_count(environment, "OMPI_COMM_WORLD_LOCAL_SIZE", &place->local_count) &&
           place->local_rank < place->local_count;
}

static bool place_hydra(const struct environment *environment, struct rank_place *place)
{
    return (read_count(environment, "PMI_RANK", &place->rank) ||
            read_count(environment, "PMI_ID", &place->rank)) &&
           read_count(environment, "MPI_LOCALRANKID", &place->local_rank) &&
           read_count(environment, "MPI_LOCALNRANKS", &place->local_count) &&
           place->local_rank < place->local_count;
}

static bool place_pals(const struct environment *environment, struct rank_place *place)
{
    return read_count(environment, "PALS_RANKID", &place->rank) &&
           read_count(environment, "PALS_LOCAL_RANKID", &place->local_rank) &&
           read_count(environment, "PALS_LOCAL_SIZE", &place->local_count) &&
           place->local_rank < place->local_count;
}

/* In "2(x3),1", three nodes have two tasks each and the fourth has one. 0 if `node` is not listed.
 */
static int tasks_on_node(const char *list, long node)
{
    while (list && *list) {
        char *end = NULL;
        long tasks = strtol(list, &end, 10);
        long nodes = strncmp(end, "(x", 2) == 0 ? strtol(end + 2, NULL, 10) : 1;
        if (tasks < 0 || tasks > INT_MAX || nodes < 1)
            break;
        if (node < nodes)
            return (int)tasks;
        node -= nodes;
        list = strchr(end, ',') ? strchr(end, ',') + 1 : NULL;
    }
    return 0;
}

static bool place_srun(const struct environment *environment, struct rank_place *place)
{
    int node = 0;
    if (!read_count(environment, "SLURM_PROCID", &place->rank) ||
        !read_count(environment, "SLURM_LOCALID", &place->local_rank) ||
        !read_count(environment, "SLURM_NODEID", &node))
        return false;
    place->local_count =
        tasks_on_node(environment_get(environment, "SLURM_STEP_TASKS_PER_NODE"), node);
    return place->local_rank < place->local_count;
}

static bool place_alone(const struct environment *environment, struct rank_place *place)
{
    (void)environment;
    *place = (struct rank_place){.local_count = 1};
    return true;
}

/* srun comes last, because Hydra's --version also names Slurm. */
static const struct launcher launchers[] = {
    {"none", NULL, NULL, NULL, place_alone},
    {"openmpi", "mpirun", "open-mpi.org", shape_openmpi, place_openmpi},
    {"intelmpi", "mpirun", "Intel(R) MPI", shape_intelmpi, place_hydra},
    {"mpich", "mpiexec", "HYDRA", shape_mpich, place_hydra},
    {"pals", "mpiexec", NULL, shape_pals, place_pals},
    {"srun", "srun", "slurm", shape_srun, place_srun},
};

const struct launcher *launcher_find(const char *kind)
{
    for (size_t i = 0; i < ARRAY_COUNT(launchers); i++)
        if (strcmp(launchers[i].kind, kind) == 0)
            return &launchers[i];
    return NULL;
}

const struct launcher *launcher_recognise(const char *text)
{
    for (size_t i = 0; i < ARRAY_COUNT(launchers); i++)
        if (launchers[i].version_mark && strstr(text, launchers[i].version_mark))
            return &launchers[i];
    return NULL;
}

const char *launcher_version(const char *text, struct arena *arena)
{
    static const char label[] = "Version:";
    const char *number = strncmp(text, "HYDRA", strlen("HYDRA")) == 0 ? strstr(text, label) : NULL;
    if (!number)
        return arena_strndup(arena, text, strcspn(text, "\n"));
    number += strlen(label);
    number += strspn(number, " \t");
    return arena_printf(arena, "HYDRA %.*s", (int)strcspn(number, "\n"), number);
}

void launcher_add_words(const struct launcher *launcher, const struct site_launcher *site,
                        struct launcher_job job, struct words *words)
{
    words_add_all(words, site->outside.items);
    if (launcher->program) {
        job.arguments = site->arguments;
        words_add(words, "%s", site->program ? site->program : launcher->program);
        launcher->add_shape(&job, words);
        words_add_all(words, site->arguments.items);
    }
    words_add_all(words, site->inside.items);
}
