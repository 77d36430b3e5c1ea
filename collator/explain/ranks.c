/* Averages the times of an arm's ranks, and finds the rank that the others wait for. */
#include "collator/explain/explain.h"

#include "schemas/util/alloc.h"
#include "schemas/util/sort.h"

/* The others wait for a rank if it computes longer than their median, and spends less time in MPI,
 * each by this share of its whole time; and if it computed longest in this share of the reps. */
#define LEAST_IMBALANCE 0.1
#define LEAST_AGREEMENT 0.75

static size_t find_busiest(const struct profile_rank *ranks, size_t count)
{
    size_t busiest = 0;
    for (size_t i = 1; i < count; i++)
        if (ranks[i].compute_seconds > ranks[busiest].compute_seconds)
            busiest = i;
    return busiest;
}

/* `shares` holds, by rank, the share of the reps in which it computed longest. */
static void find_awaited(struct rank_times *times, const double *shares)
{
    size_t busiest = find_busiest(times->ranks, times->count);
    size_t others = times->count - 1;
    SCOPED_FREE double *compute = xcalloc(others, sizeof *compute);
    SCOPED_FREE double *mpi = xcalloc(others, sizeof *mpi);
    for (size_t i = 0; i < others; i++) {
        compute[i] = times->ranks[i + (i >= busiest)].compute_seconds;
        mpi[i] = times->ranks[i + (i >= busiest)].mpi_seconds;
    }
    times->others_compute_seconds = sort_median(compute, others);
    times->others_mpi_seconds = sort_median(mpi, others);
    const struct profile_rank *rank = &times->ranks[busiest];
    double least = LEAST_IMBALANCE * (rank->compute_seconds + rank->mpi_seconds);
    if (rank->compute_seconds - times->others_compute_seconds > least &&
        times->others_mpi_seconds - rank->mpi_seconds > least && shares[busiest] >= LEAST_AGREEMENT)
        times->awaited = rank;
}

struct rank_times rank_times_find(const struct dataset_cell *cell, size_t arm, struct arena *arena)
{
    struct rank_times times = {0};
    double *shares = NULL;
    double reps = 0;
    for (const struct dataset_rep *rep = cell->reps; rep < cell->reps + cell->rep_count; rep++) {
        if (!rep->counted || !rep->launches[arm] || !rep->launches[arm]->profile.rank_count)
            continue;
        const struct launch_profile *profile = &rep->launches[arm]->profile;
        if (!shares) {
            times.count = profile->rank_count;
            times.ranks = arena_alloc(arena, times.count, sizeof *times.ranks);
            shares = arena_alloc(arena, times.count, sizeof *shares);
        }
        if (profile->rank_count != times.count)
            continue;
        for (size_t i = 0; i < times.count; i++) {
            times.ranks[i].rank = profile->ranks[i].rank;
            times.ranks[i].compute_seconds += profile->ranks[i].compute_seconds;
            times.ranks[i].mpi_seconds += profile->ranks[i].mpi_seconds;
        }
        shares[find_busiest(profile->ranks, times.count)]++;
        reps++;
    }
    for (size_t i = 0; i < times.count; i++) {
        times.ranks[i].compute_seconds /= reps;
        times.ranks[i].mpi_seconds /= reps;
        shares[i] /= reps;
    }
    if (times.count > 1)
        find_awaited(&times, shares);
    return times;
}
