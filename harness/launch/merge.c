#include "harness/launch/launch.h"

#include "harness/meter/cpus.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* Scores a report as the likely first cause of a failure; the highest is blamed. When one rank dies
 * the others often fail too, with an exit code of their own or by the launcher's SIGTERM. */
static int blame(const struct record *report)
{
    if (report->status == LAUNCH_TIMEOUT)
        return 5;
    if (report->status == LAUNCH_FAILED && report->signal == SIGTERM)
        return 2;
    if (report->status == LAUNCH_FAILED)
        return report->signal ? 4 : 3;
    return report->status == LAUNCH_REFUSED;
}

static void merge_status(const struct record *reports, size_t count, struct record *record,
                         struct arena *arena)
{
    int ranks = record->ranks ? record->ranks : 1;
    const struct record *worst = NULL;
    for (size_t i = 0; i < count; i++)
        if (blame(&reports[i]) > (worst ? blame(worst) : record->status != LAUNCH_OK))
            worst = &reports[i];
    if (worst) {
        record->status = worst->status;
        record->exit_code = worst->exit_code;
        record->signal = worst->signal;
        record->cause = record->ranks
                            ? arena_printf(arena, "rank %d on %s: %s", worst->per_rank->rank,
                                           worst->per_rank->host, worst->cause)
                            : worst->cause;
    } else if (record->status == LAUNCH_OK && count < (size_t)ranks) {
        record->status = LAUNCH_FAILED;
        record->cause = arena_printf(
            arena, "only %zu of %d ranks reported; the run folder must be shared by all hosts",
            count, ranks);
    } else if (record->status == LAUNCH_OK) {
        record->exit_code = reports[0].exit_code;
    }
}

static void merge_identity(const struct record *reports, size_t count, struct record *record,
                           struct arena *arena)
{
    record->identity = reports[0].identity;
    record->files = reports[0].files;
    record->file_count = reports[0].file_count;
    for (size_t i = 1; i < count; i++) {
        if (text_equal(reports[i].identity, record->identity))
            continue;
        record->per_rank[i].identity = reports[i].identity;
        if (record->status == LAUNCH_OK) {
            record->status = LAUNCH_REFUSED;
            record->cause = arena_printf(
                arena,
                "rank %d on %s has another identity than rank 0 on %s: they loaded different files",
                record->per_rank[i].rank, record->per_rank[i].host, record->per_rank[0].host);
        }
    }
}

/* Reduces `metric` over all ranks. False if a rank lacks it: a partial sum would look complete. */
static bool reduce(const struct record *reports, size_t count, struct metric *metric)
{
    for (size_t i = 1; i < count; i++) {
        const struct metric *other = metrics_find(&reports[i].metrics, metric->name);
        if (!other)
            return false;
        if (metric->reduction == REDUCTION_SUM) {
            metric->is_integer &=
                other->is_integer &&
                !__builtin_add_overflow(metric->integer, other->integer, &metric->integer);
            metric->real += other->real;
        } else if (other->real > metric->real) {
            *metric = *other;
        }
    }
    return true;
}

static bool is_first_on_host(const struct record *record, size_t rank)
{
    for (size_t i = rank; i-- > 0;)
        if (text_equal(record->per_rank[i].host, record->per_rank[rank].host))
            return false;
    return true;
}

int merge_count_hosts(const struct record *record)
{
    int hosts = 0;
    for (size_t i = 0; i < record->per_rank_count; i++)
        hosts += is_first_on_host(record, i);
    return hosts;
}

/* Notes whether the ranks on the host of rank `first` overlap or outnumber their CPUs. */
static void note_shared_cpus(struct record *record, size_t first)
{
    struct cpus taken = {0};
    int ranks = 0;
    for (size_t i = first; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        struct cpus own;
        if (!text_equal(rank->host, record->per_rank[first].host) || !rank->affinity ||
            !cpus_parse(rank->affinity, &own) || cpus_count(&own) == 0)
            continue;
        record->overlap |= cpus_meet(&own, &taken);
        cpus_add_all(&taken, &own);
        ranks++;
    }
    record->oversubscribed |= ranks > cpus_count(&taken);
}

double merge_cpu_seconds(const struct record *record)
{
    double most = 0;
    for (size_t i = 0; i < record->per_rank_count; i++)
        most = fmax(most, record->per_rank[i].user_seconds + record->per_rank[i].system_seconds);
    return most;
}

/* The largest of the ranks' figures over their mean. */
static void add_imbalances(struct record *record, struct arena *arena)
{
    static const char *const names[] = {"peak_rss_imbalance", "cpu_imbalance"};
    double largest[ARRAY_COUNT(names)] = {0};
    double sums[ARRAY_COUNT(names)] = {0};
    for (size_t i = 0; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        const double figures[] = {(double)rank->peak_rss_bytes,
                                  rank->user_seconds + rank->system_seconds};
        for (size_t j = 0; j < ARRAY_COUNT(names); j++) {
            largest[j] = fmax(largest[j], figures[j]);
            sums[j] += figures[j];
        }
    }
    for (size_t j = 0; j < ARRAY_COUNT(names); j++) {
        double imbalance = sums[j] > 0 ? largest[j] * (double)record->per_rank_count / sums[j] : 1;
        metrics_set(&record->metrics, metric_real(names[j], imbalance, REDUCTION_MAX), arena);
    }
}

void merge_add_rank_metrics(struct record *record, struct arena *arena)
{
    enum {
        MOST_RANKS = 1024
    };
    for (size_t i = 0; i < record->per_rank_count && i < MOST_RANKS; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        struct rank_metrics own = record_rank_metrics(rank);
        for (size_t j = 0; j < RANK_METRIC_COUNT; j++) {
            own.items[j].name = arena_printf(arena, "rank%d_%s", rank->rank, own.items[j].name);
            metrics_set(&record->metrics, own.items[j], arena);
        }
    }
}

void merge_reports(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena)
{
    bool whole = count == (size_t)(record->ranks ? record->ranks : 1);
    record->per_rank = arena_alloc(arena, count, sizeof *record->per_rank);
    record->per_rank_count = count;
    record->pinned = whole;
    struct words warnings = {.list = record->warnings, .arena = arena};
    for (size_t i = 0; i < count; i++) {
        record->per_rank[i] = reports[i].per_rank[0];
        record->pinned &= reports[i].pinned;
        record->oversubscribed |= reports[i].oversubscribed;
        for (size_t j = 0; j < reports[i].warnings.count; j++)
            if (!text_list_has(warnings.list, reports[i].warnings.items[j]))
                words_add(&warnings, "%s", reports[i].warnings.items[j]);
    }
    record->warnings = warnings.list;
    for (size_t i = 0; i < count; i++)
        if (is_first_on_host(record, i))
            note_shared_cpus(record, i);
    merge_status(reports, count, record, arena);
    if (count > 0)
        merge_identity(reports, count, record, arena);
    for (size_t i = 0; whole && i < reports[0].metrics.count; i++) {
        struct metric metric = reports[0].metrics.items[i];
        if (reduce(reports, count, &metric))
            metrics_set(&record->metrics, metric, arena);
    }
    if (record->ranks && metrics_find(&record->metrics, "wall_seconds"))
        add_imbalances(record, arena);
}
