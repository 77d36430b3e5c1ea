#include "engine/propagate/propagate.h"

#include "engine/propagate/offer_exchange.h"

enum {
    DEAD_SHARE = 8,     /* compact once one row in this many is dead */
    ROWS_FOR_WORK = 16, /* about one row in this many anticommutes with a gate */
};

struct run {
    struct propagation what;
    struct world *world;
    struct step step;
    bool paired; /* each partition has one partner: itself XOR `offset` */
    uint32_t offset;
    uint64_t work;
    struct offer_exchange offer_exchange;
    struct mem_block scratches;        /* one for each local partition */
    struct mem_block thread_scratches; /* one for each thread */
};

static struct partition_scratch *partition_scratch_of(const struct run *run, uint32_t local)
{
    return (struct partition_scratch *)run->scratches.data + local;
}

static struct thread_scratch *thread_scratch_of(const struct run *run, uint32_t thread)
{
    return (struct thread_scratch *)run->thread_scratches.data + thread;
}

static bool compact(const struct run *run, uint32_t local)
{
    struct term_table *term_table = operator_term_table(run->what.share, local);
    if (run->what.tapes &&
        !tape_add_compaction(&run->what.tapes[local], &run->world->tracker.scratch, term_table))
        return false;
    term_table_compact(term_table);
    return true;
}

/* After any failure on this rank the three moves do nothing, and the next agreement ends the run.
 */
static void offer(const struct run *run, uint32_t local, struct partition_scratch *scratch,
                  struct thread_scratch *thread_scratch)
{
    struct term_table *term_table = operator_term_table(run->what.share, local);
    scratch->touched = false;
    scratch->pick_count = scratch->offer_count = 0;
    scratch->sent_count = scratch->received_count = 0;
    if (mem_tracker_failed(&run->world->tracker))
        return;
    term_table->steps++;
    if (run->step.due)
        term_table_apply_scales(term_table, run->step.due);
    /* Rows die only at Clifford gates, so this is at the rotation after one, which finds no debts.
     */
    if (run->step.kind == STEP_ROTATE && term_table->dead_count > term_table->count / DEAD_SHARE &&
        !(compact(run, local) && run->what.kernels->index(term_table, &run->step)))
        return;
    scratch->rows_before = term_table->count;
    uint32_t id = run->world->first + local;
    uint32_t partner = id ^ run->offset;
    if (term_table->count > 0 &&
        run->what.kernels->offer(term_table, &run->step, scratch, thread_scratch))
        partition_scratch_address(scratch, thread_scratch, run->what.share, id,
                                  run->paired ? &partner : NULL);
    term_table->offered += scratch->offer_count;
}

static void accept(const struct run *run, uint32_t local, struct partition_scratch *scratch,
                   struct thread_scratch *thread_scratch)
{
    struct term_table *term_table = operator_term_table(run->what.share, local);
    struct batch all;
    if (scratch->received_count > 0 && !mem_tracker_failed(&run->world->tracker) &&
        partition_scratch_gather(scratch, thread_scratch, term_table->format, &all) &&
        run->what.kernels->accept(term_table, &run->step, scratch, thread_scratch, &all))
        partition_scratch_return_replies(scratch, &all);
}

static void index_new_rows(const struct run *run, uint32_t local)
{
    struct term_table *term_table = operator_term_table(run->what.share, local);
    if (term_table->indexed < term_table->count)
        run->what.kernels->index(term_table, &run->step);
}

static void take_replies(struct term_table *term_table, enum step_kind kind, struct batch sent)
{
    struct row_head *heads = term_table->heads.data;
    struct row_format format = term_table->format;
    if (kind == STEP_ROTATE) {
        for (uint32_t i = 0; i < sent.count; i++)
            heads[offer_at(sent.offers, format, i)->source >> ENDPOINT_ROW_SHIFT].coeff +=
                sent.replies[i];
        return;
    }
    for (uint32_t i = 0; i < sent.count; i++) {
        if (sent.replies[i] != 0) {
            bit_clear(term_table_dead(term_table),
                      offer_at(sent.offers, format, i)->source >> ENDPOINT_ROW_SHIFT);
            term_table->dead_count--;
        }
    }
}

static void add_dropped(struct dropped_sums *sum, double lost)
{
    sum->squares += lost * lost;
    sum->magnitudes += fabs(lost);
}

/* A row that a rotation touched and that is still in debt has given its sine part to no one. */
static void count_dropped(const struct term_table *term_table, const struct step *step,
                          const struct partition_scratch *scratch, struct dropped_sums *dropped)
{
    const struct row_head *heads = term_table->heads.data;
    const uint8_t *pending_scales = term_table->pending_scales.data;
    const uint64_t *mask = scratch->mask.data;
    const uint32_t *picks = scratch->picks.data;
    struct dropped_sums sum = *dropped;
    for (uint32_t i = 0; step->kind == STEP_CLIFFORD && i < scratch->pick_count; i++)
        add_dropped(&sum, heads[picks[i]].coeff * bit_test(term_table_dead(term_table), picks[i]));
    for (size_t word = 0; step->kind == STEP_ROTATE && word < words_for(scratch->rows_before);
         word++) {
        for (uint64_t rows = mask[word]; rows; rows &= rows - 1) {
            size_t row = 64 * word + lowest_one(rows);
            if (pending_scales[row] > 0)
                add_dropped(&sum,
                            step->sin * heads[row].coeff * step->powers[pending_scales[row] - 1]);
        }
    }
    *dropped = sum;
}

static void settle(const struct run *run, uint32_t local, const struct partition_scratch *scratch)
{
    struct term_table *term_table = operator_term_table(run->what.share, local);
    if (mem_tracker_failed(&run->world->tracker))
        return;
    for (uint32_t i = 0; i < scratch->sent_count; i++)
        take_replies(term_table, run->step.kind, ((const struct batch *)scratch->sent.data)[i]);
    if (run->what.dropped && scratch->touched)
        count_dropped(term_table, &run->step, scratch, &run->what.dropped[local]);
    if (run->what.tapes && run->step.kind == STEP_ROTATE)
        tape_add_rotation(&run->what.tapes[local], scratch, run->step.gate,
                          run->world->first + local, term_table->format);
}

/* Takes one partition and its only partner through the whole gate while their rows are in cache. */
static void couple_task(void *context, uint32_t item, uint32_t thread)
{
    const struct run *run = context;
    struct thread_scratch *thread_scratch = thread_scratch_of(run, thread);
    uint32_t count = run->offset ? 2 : 1;
    /* The couples are numbered by leaving out one bit in which their two partitions differ. */
    uint32_t below = run->offset ? (run->offset & (0 - run->offset)) - 1 : UINT32_MAX;
    uint32_t first = (item & below) | (item & ~below) << 1U;
    const uint32_t locals[] = {first, first ^ run->offset};
    for (uint32_t i = 0; i < count; i++)
        offer(run, locals[i], &thread_scratch->scratches[i], thread_scratch);
    for (uint32_t i = count; i-- > 0;) {
        const struct partition_scratch *other = &thread_scratch->scratches[count - 1 - i];
        thread_scratch->scratches[i].received = other->sent.data;
        thread_scratch->scratches[i].received_count = other->sent_count;
        accept(run, locals[i], &thread_scratch->scratches[i], thread_scratch);
        index_new_rows(run, locals[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        settle(run, locals[i], &thread_scratch->scratches[i]);
}

static void offer_task(void *run, uint32_t local, uint32_t thread)
{
    offer(run, local, partition_scratch_of(run, local), thread_scratch_of(run, thread));
}

static void accept_task(void *run, uint32_t local, uint32_t thread)
{
    accept(run, local, partition_scratch_of(run, local), thread_scratch_of(run, thread));
}

static void index_task(void *run, uint32_t local, uint32_t thread)
{
    (void)thread;
    index_new_rows(run, local);
}

static void settle_task(void *run, uint32_t local, uint32_t thread)
{
    (void)thread;
    settle(run, local, partition_scratch_of(run, local));
}

static void finish_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct run *run = context;
    struct term_table *term_table = operator_term_table(run->what.share, local);
    term_table_apply_scales(term_table, run->step.powers);
    if (term_table->dead_count == 0 || compact(run, local))
        term_table_freeze(term_table);
}

static void each_partition(struct run *run, thread_pool_task *task)
{
    thread_pool_each(&run->world->pool, run->work, run->world->partitions, task, run);
}

static bool apply_gate(struct run *run, struct error *error)
{
    struct world *world = run->world;
    run->offset = 0;
    run->paired = !step_has_offers(&run->step) ||
                  routing_offset(&run->what.share->routing, run->step.tag, &run->offset);
    if (run->paired && run->offset < world->partitions) {
        thread_pool_each(&world->pool, run->work, world->partitions / (run->offset ? 2 : 1),
                         couple_task, run);
        return world->ranks > 1 || world_agree(world, true, error);
    }
    each_partition(run, offer_task);
    if (!offer_exchange_deliver(&run->offer_exchange, run->scratches.data, error))
        return false;
    each_partition(run, accept_task);
    offer_exchange_reply(&run->offer_exchange);
    each_partition(run, index_task);
    offer_exchange_finish(&run->offer_exchange);
    each_partition(run, settle_task);
    return true;
}

static bool start(struct run *run)
{
    struct world *world = run->world;
    struct operator_share *share = run->what.share;
    struct mem_account *scratch = &world->tracker.scratch;
    if (!operator_reset(share) || !step_init(&run->step, share) ||
        !offer_exchange_init(&run->offer_exchange, world, &share->format) ||
        !mem_block_zeroed(scratch, &run->scratches,
                          world->partitions * sizeof(struct partition_scratch)) ||
        !mem_block_zeroed(scratch, &run->thread_scratches,
                          world->pool.threads * sizeof(struct thread_scratch)))
        return false;
    for (uint32_t thread = 0; thread < world->pool.threads; thread++)
        thread_scratch_of(run, thread)->scratches[0].account =
            thread_scratch_of(run, thread)->scratches[1].account = scratch;
    for (uint32_t local = 0; local < world->partitions; local++) {
        partition_scratch_of(run, local)->account = scratch;
        struct term_table *term_table = operator_term_table(share, local);
        if (!run->what.kernels->index(term_table, &run->step) ||
            (run->what.tapes && !tape_begin(&run->what.tapes[local], scratch, term_table)))
            return false;
    }
    return true;
}

static void release(struct run *run)
{
    struct mem_account *scratch = &run->world->tracker.scratch;
    for (uint32_t local = 0; local < run->scratches.bytes / sizeof(struct partition_scratch);
         local++)
        partition_scratch_release(partition_scratch_of(run, local));
    for (uint32_t thread = 0; thread < run->thread_scratches.bytes / sizeof(struct thread_scratch);
         thread++)
        thread_scratch_release(thread_scratch_of(run, thread), scratch);
    mem_block_release(scratch, &run->scratches);
    mem_block_release(scratch, &run->thread_scratches);
    offer_exchange_release(&run->offer_exchange);
    step_release(&run->step, run->what.share);
}

bool propagate(const struct propagation *propagation, struct error *error)
{
    struct operator_share *share = propagation->share;
    struct world *world = share->world;
    struct run run = {*propagation, world,
                      .offer_exchange = {.world = world, .exchange.world = world}};
    size_t gate_count = share->problem->gate_count;
    bool fine = world_agree(world, start(&run), error);
    for (size_t done = 0; fine && done < gate_count; done++) {
        step_advance(&run.step, share, (uint32_t)(gate_count - 1 - done));
        /* Owners are random, so one partition stands for all. */
        run.work =
            (uint64_t)operator_term_table(share, 0)->count * world->partitions / ROWS_FOR_WORK;
        fine = run.step.kind == STEP_NOTHING || apply_gate(&run, error);
        if (fine && propagation->after_gate &&
            !propagation->after_gate(propagation->context, done + 1))
            fine =
                error_set(error, STATUS_INCOMPLETE,
                          "the propagation was stopped at gate %zu of %zu", done + 1, gate_count);
    }
    if (fine && !mem_tracker_failed(&world->tracker))
        each_partition(&run, finish_task);
    release(&run);
    return fine && world_agree(world, true, error);
}
