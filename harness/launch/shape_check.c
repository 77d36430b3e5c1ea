#include "harness/launch/shape_check.h"

#include "harness/launch/launch.h"
#include "schemas/util/number.h"

/* Slurm rounds an amount of memory to whole mebibytes, and a site may keep back a few percent. */
#define MEMORY_TOLERANCE 0.95

/* What the ranks of one host got together. */
struct host_share {
    const char *host;
    int ranks;
    struct cpus allowed;
    int64_t memory_limit_bytes; /* the lowest; 0 for none */
};

static void warn_once(struct record *record, const char *text, struct arena *arena)
{
    struct words warnings = {.list = record->warnings, .arena = arena};
    if (!text_list_has(warnings.list, text))
        words_add(&warnings, "%s", text);
    record->warnings = warnings.list;
}

static void add_warning(struct record *record, const char *text, struct arena *arena)
{
    warn_once(record, arena_printf(arena, "cell \"%s\" %s", record->cell, text), arena);
}

static void refuse(struct record *record, const char *cause)
{
    if (record->status != LAUNCH_OK)
        return;
    record->status = LAUNCH_REFUSED;
    record->cause = cause;
}

/* NULL if every world that was seen has the right size. */
static const char *describe_wrong_world(const struct record *record, struct arena *arena)
{
    for (size_t i = 0; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        if (rank->world_size && rank->world_size != record->ranks)
            return arena_printf(arena,
                                "rank %d on %s was in an MPI world of %d, not of %d ranks; use the "
                                "launcher of the MPI library that the program was built with, or "
                                "another --mpi for srun",
                                rank->rank, rank->host, rank->world_size, record->ranks);
    }
    return NULL;
}

static void check_world(struct record *record, struct arena *arena)
{
    const char *wrong = describe_wrong_world(record, arena);
    if (wrong)
        refuse(record, wrong);
    bool seen = false;
    for (size_t i = 0; i < record->per_rank_count; i++)
        seen |= record->per_rank[i].world_size > 0;
    if (!seen && record->ranks > 1)
        warn_once(record, arena_printf(arena, "arm \"%s\" " SHAPE_WORLD_UNSEEN, record->arm),
                  arena);
}

static void check_nodes(const struct shape_request *request, struct record *record,
                        struct arena *arena)
{
    int hosts = request->nodes ? merge_count_hosts(record) : 0;
    if (hosts == request->nodes)
        return;
    const char *text =
        arena_printf(arena, "ran on %d host%s instead of %d; check the launcher's arguments", hosts,
                     hosts == 1 ? "" : "s", request->nodes);
    if (request->nodes_strict)
        refuse(record, arena_printf(arena, "the ranks %s", text));
    else
        add_warning(record, text, arena);
}

/* False if an earlier rank has the same host. */
static bool sum_host(const struct record *record, size_t first, struct host_share *share)
{
    const char *host = record->per_rank[first].host;
    for (size_t i = first; i-- > 0;)
        if (text_equal(record->per_rank[i].host, host))
            return false;
    *share = (struct host_share){.host = host};
    for (size_t i = first; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        struct cpus allowed;
        if (!text_equal(rank->host, host))
            continue;
        share->ranks++;
        if (rank->allowed && cpus_parse(rank->allowed, &allowed))
            cpus_add_all(&share->allowed, &allowed);
        int64_t limit = rank->memory_limit_bytes;
        if (limit && (!share->memory_limit_bytes || limit < share->memory_limit_bytes))
            share->memory_limit_bytes = limit;
    }
    return true;
}

static void check_memory(const struct shape_request *request, const struct host_share *share,
                         struct record *record, struct arena *arena)
{
    int threads = record->threads > 0 ? record->threads : 1;
    double wanted = request->memory_bytes > 0
                        ? (double)request->memory_bytes
                        : (double)request->memory_per_cpu_bytes * share->ranks * threads;
    const char *whose = "it asks for";
    if (wanted <= 0 && text_equal(share->host, request->host)) {
        wanted = (double)request->memory_limit_bytes;
        whose = "the job has";
    }
    double limit = (double)share->memory_limit_bytes;
    if (limit > 0 && limit < wanted * MEMORY_TOLERANCE)
        add_warning(record,
                    arena_printf(arena, "ran under a memory limit of %s on a node, where %s %s",
                                 number_format_bytes(limit).text, whose,
                                 number_format_bytes(wanted).text),
                    arena);
}

static void check_host(const struct shape_request *request, const struct host_share *share,
                       struct record *record, struct arena *arena)
{
    if (request->nodes && share->ranks < record->ranks && record->ranks % request->nodes == 0 &&
        share->ranks > record->ranks / request->nodes)
        add_warning(record,
                    arena_printf(arena, "had %d ranks on one host instead of %d", share->ranks,
                                 record->ranks / request->nodes),
                    arena);
    int got = cpus_count(&share->allowed);
    if (got && request->cpus && text_equal(share->host, request->host) &&
        got < cpus_count(request->cpus))
        add_warning(
            record,
            arena_printf(arena,
                         "was confined to %d of a host's %d CPUs by its launcher or a wrapper", got,
                         cpus_count(request->cpus)),
            arena);
    check_memory(request, share, record, arena);
}

void shape_check(const struct shape_request *request, struct record *record, struct arena *arena)
{
    if (record->status != LAUNCH_OK)
        return;
    check_world(record, arena);
    check_nodes(request, record, arena);
    struct host_share share;
    for (size_t i = 0; i < record->per_rank_count; i++)
        if (sum_host(record, i, &share))
            check_host(request, &share, record, arena);
}

bool shape_explain_failure(struct record *record, struct arena *arena)
{
    const char *wrong =
        record->status == LAUNCH_FAILED ? describe_wrong_world(record, arena) : NULL;
    if (wrong)
        record->cause = arena_printf(arena, "%s; %s", record->cause, wrong);
    return wrong != NULL;
}
