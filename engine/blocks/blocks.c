#include "engine/blocks/blocks.h"

#include "engine/blocks/census.h"
#include "engine/blocks/deal.h"

enum {
    /* A bucket's cells should fit the first caches, and so should a line of every open chunk. */
    BUCKET_TERMS = 2000,
    MOST_BUCKET_TERMS = 4000,
    CACHED_OUTLETS = 4096,
    LEAST_BUCKET_TERMS = 128,
    BUCKETS_FOR_WORKER = 8,
    /* Each worker leaves a chunk half empty for each bucket. A bucket has at least this many terms
     * for each worker, which bounds that waste. */
    TERMS_FOR_OUTLET = 256,
    PREFETCHING_TERMS = 2 * MOST_BUCKET_TERMS,
    MOST_GROWTH = 8, /* that is expected of one window */
    SAMPLE_CANDIDATES = 4 * SAMPLE_SLOTS,
};

struct block_run {
    const struct propagation *what;
    struct operator_share *share;
    struct world *world;
    bucket_kernel *kernel;
    struct reach reach;
    struct cutter cutter;
    struct cut cut;
    struct census census;
    struct dealer dealer;
    struct window_pass pass;
    double growths[2]; /* of the number of terms, in the last two windows */
    struct mem_block window;
    struct mem_block workers;
    _Atomic uint32_t taken; /* of the dealer's buckets */
};

static struct worker *worker_of(const struct block_run *run, uint32_t thread)
{
    return (struct worker *)run->workers.data + thread;
}

static bucket_kernel *kernel_for(enum instruction_set set)
{
#ifdef __x86_64__
    if (set != INSTRUCTIONS_PORTABLE)
        return set == INSTRUCTIONS_AVX512 ? bucket_kernel_avx512 : bucket_kernel_avx2;
#else
    (void)set;
#endif
    return bucket_kernel_portable;
}

static bool start(struct block_run *run)
{
    struct operator_share *share = run->share;
    const struct problem *problem = share->problem;
    struct mem_account *scratch = &run->world->tracker.scratch;
    uint32_t threads = run->world->pool.threads;
    if (!(run->what->resume || operator_reset(share)) || !operator_pack(share, BUCKET_TERMS) ||
        !reach_init(&run->reach, share) ||
        !dealer_reserve(&run->dealer, &share->packed, share->packed.bucket_count) ||
        !mem_block_zeroed(scratch, &run->workers, threads * sizeof(struct worker)) ||
        !mem_block_resize(scratch, &run->window, sizeof(struct gate_window)))
        return false;
    window_init(run->window.data);
    for (uint32_t thread = 0; thread < threads; thread++)
        worker_of(run, thread)->account = scratch;
    dealer_keep(&run->dealer, &share->packed);
    run->pass = (struct window_pass){
        .window = run->window.data,
        .pool = &share->packed.pool,
        .min_coeff = problem->truncation.min_coeff,
        .hot_above = size_that_fails(problem->truncation.min_coeff,
                                     step_hot_sin(problem, (struct angle_floor){0})),
        .track_dropped = run->what->dropped != NULL};
    return true;
}

/* Collective. Sizes the operator for the first window, which has no gates and only sorts terms. */
static void measure_start(struct block_run *run)
{
    double sums[] = {run->share->packed.squares, (double)operator_count(run->share)};
    world_sum_reals(run->world, sums, 2);
    reach_assume_all(&run->reach, run->share, sums[0]);
    run->census.sample.terms = (uint64_t)sums[1];
}

static void release(struct block_run *run)
{
    struct mem_account *scratch = &run->world->tracker.scratch;
    for (uint32_t thread = 0; thread < run->workers.bytes / sizeof(struct worker); thread++) {
        chunk_list_join(&run->share->packed.pool.spare, &worker_of(run, thread)->spare);
        worker_release(worker_of(run, thread));
    }
    if (run->window.data)
        window_release(run->window.data, scratch);
    cutter_release(&run->cutter);
    dealer_release(&run->dealer);
    mem_blocks_release(scratch, &run->reach.bits, &run->census.memory, &run->workers, &run->window);
}

/* The buckets for the window after this one. Their number affects no result. */
static uint32_t count_buckets(const struct block_run *run)
{
    double growth = fmin(fmax(fmax(run->growths[0], run->growths[1]), 1), MOST_GROWTH);
    /* An operator that grows and shrinks in turn is sized by its peaks. */
    double peak = 1 / fmin(fmax(run->growths[0], 1.0 / MOST_GROWTH), 1) *
                  fmax(run->growths[0] * run->growths[1], 1);
    double terms = fmin(growth, peak) * (double)run->census.sample.terms;
    double workers = (double)run->world->ranks * run->world->pool.threads;
    double size = fmin(fmax(terms / CACHED_OUTLETS, BUCKET_TERMS), MOST_BUCKET_TERMS);
    double cached = terms / fmax(size, TERMS_FOR_OUTLET * workers);
    double shared = fmin(terms / LEAST_BUCKET_TERMS, BUCKETS_FOR_WORKER * (workers - 1));
    return (uint32_t)fmax(cached, shared) + 1;
}

/* Prepares the window that has been cut, and cuts the next. */
static bool prepare(struct block_run *run, bool reads)
{
    struct operator_share *share = run->share;
    const struct propagation *what = run->what;
    struct gate_window *window = run->window.data;
    struct window_pass *pass = &run->pass;
    size_t done = run->cut.end;
    size_t step = what->step_gates ? what->step_gates : share->problem->gate_count;
    bool last = done == share->problem->gate_count;
    uint64_t terms = run->census.sample.terms;
    if (!window_prepare(window, &run->cut, share, &run->reach, pass->track_dropped,
                        what->drop_small) ||
        !cutter_next(&run->cutter, &run->cut, last ? done : (done / step + 1) * step, share,
                     &run->reach, &run->census.sample) ||
        !window_set_tags(window, share, last ? NULL : run->cutter.bit_tags.data, terms))
        return false;
    pass->from = share->packed.packing;
    pass->to = packing_for(share->site_map.count);
    pass->next_buckets = last ? 1 : count_buckets(run);
    pass->sample_below = UINT64_MAX / (terms / SAMPLE_CANDIDATES + 1);
    pass->negative = reads ? share->site_map.negative : NULL;
    pass->trims = what->drop_small && (done == 0 || last);
    pass->last = last;
    for (uint32_t thread = 0; thread < run->world->pool.threads; thread++)
        if (!worker_begin_window(worker_of(run, thread), pass))
            return false;
    return true;
}

static struct chunk_list *dealt(const struct block_run *run, uint32_t position)
{
    const struct dealt_bucket *order = run->dealer.order.data;
    return packed_bucket(&run->share->packed, order[position].index);
}

static void take_buckets(void *context, uint32_t item, uint32_t thread)
{
    (void)item;
    struct block_run *run = context;
    struct worker *worker = worker_of(run, thread);
    for (uint32_t i = run->taken++; i < run->dealer.count;) {
        struct chunk_list *bucket = dealt(run, i);
        /* Only a thread with a small bucket takes its next one early, so that none waits long. */
        bool early = bucket->terms <= PREFETCHING_TERMS &&
                     i + 2 * run->world->pool.threads < run->dealer.count;
        uint32_t next = early ? run->taken++ : run->dealer.count;
        bool known = next < run->dealer.count && dealt(run, next)->chunks > 0;
        worker->ahead = (struct chunk_cursor){known ? dealt(run, next)->first : NULL, 0};
        if (mem_tracker_failed(&run->world->tracker) || !run->kernel(worker, &run->pass, bucket))
            return;
        i = early ? next : run->taken++;
    }
}

static void count_window(const struct block_run *run)
{
    struct packed_terms *packed = &run->share->packed;
    for (uint32_t thread = 0; thread < run->world->pool.threads; thread++) {
        struct worker_counts *counts = &worker_of(run, thread)->counts;
        packed->visits += counts->visits;
        packed->offered += counts->offered;
        packed->too_heavy += counts->too_heavy;
        *counts = (struct worker_counts){0};
    }
    uint64_t terms = operator_count(run->share);
    packed->steps += run->pass.window->gate_count;
    packed->most_terms = terms > packed->most_terms ? terms : packed->most_terms;
}

/* Takes this rank's buckets through the window, and lists what was written as the new buckets. */
static bool run_buckets(struct block_run *run)
{
    struct world *world = run->world;
    struct packed_terms *packed = &run->share->packed;
    uint32_t buckets = run->pass.next_buckets;
    run->taken = 0;
    thread_pool_each(&world->pool, run->dealer.count > 1 ? operator_count(run->share) : 0,
                     world->pool.threads, take_buckets, run);
    if (mem_tracker_failed(&world->tracker) || !packed_clear(packed, buckets, run->pass.to))
        return false;
    for (uint32_t thread = 0; thread < world->pool.threads; thread++)
        for (uint32_t i = 0; i < buckets; i++)
            worker_close_outlet(worker_of(run, thread), i, packed_bucket(packed, i));
    count_window(run);
    return census_reserve(&run->census, &world->tracker.scratch, &run->pass) &&
           dealer_reserve(&run->dealer, packed, buckets);
}

/* Reads one of the sums over this rank's workers, and empties it. */
static double take_sum(const struct block_run *run, enum worker_sum which)
{
    struct exact_sum sum = {0};
    for (uint32_t thread = 0; thread < run->world->pool.threads; thread++)
        exact_sum_take(&sum, &worker_of(run, thread)->sums[which]);
    return exact_sum_read(&sum);
}

/* Collective. Gets ready for the next window. */
static void regroup(struct block_run *run)
{
    const struct gate_window *window = run->window.data;
    double before = fmax((double)run->census.sample.terms, 1);
    census_take(&run->census, run->world, run->workers.data, &run->share->packed);
    reach_measure(&run->reach, run->share, run->census.present, run->census.hot);
    run->growths[1] = run->growths[0];
    run->growths[0] = (double)run->census.sample.terms / before;
    if (window->gate_count > 0)
        cutter_note_growth(&run->cutter, run->growths[0]);
    dealer_deal(&run->dealer, &run->share->packed, run->census.weights);
}

static void finish(const struct block_run *run)
{
    struct packed_terms *packed = &run->share->packed;
    packed->value = take_sum(run, SUM_VALUE);
    packed->squares = take_sum(run, SUM_SQUARES);
    if (run->what->dropped)
        *run->what->dropped = (struct dropped_sums){take_sum(run, SUM_DROPPED_SQUARES),
                                                    take_sum(run, SUM_DROPPED_MAGNITUDES)};
}

static bool run_windows(struct block_run *run, struct error *error)
{
    const struct propagation *what = run->what;
    size_t gate_count = run->share->problem->gate_count;
    for (bool last = false; !last;) {
        size_t done = run->cut.end;
        last = done == gate_count;
        bool ends_step = what->step_gates && done > 0 && done % what->step_gates == 0;
        bool ran = !mem_tracker_failed(&run->world->tracker) && prepare(run, last || ends_step) &&
                   run_buckets(run);
        if (!world_agree(run->world, ran, error))
            return false;
        if (!last)
            regroup(run);
        if (!last && ends_step) {
            double value = take_sum(run, SUM_VALUE);
            world_sum_reals(run->world, &value, 1);
            what->after_step(what->context, value, run->census.sample.terms);
        }
        if (done > 0 && what->after_gate && !what->after_gate(what->context, done))
            return error_set(error, STATUS_INCOMPLETE,
                             "the propagation was stopped at gate %zu of %zu", done, gate_count);
    }
    finish(run);
    return true;
}

bool blocks_propagate(const struct propagation *propagation, struct error *error)
{
    struct world *world = propagation->share->world;
    struct block_run run = {propagation,
                            propagation->share,
                            world,
                            kernel_for(propagation->kernels->instructions),
                            .cutter.account = &world->tracker.scratch,
                            .dealer.exchange.world = world};
    bool ok = world_agree(world, start(&run), error);
    if (ok)
        measure_start(&run);
    ok = ok && run_windows(&run, error);
    release(&run);
    return ok;
}
