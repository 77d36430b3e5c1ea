#include "engine/propagate/propagate.h"

#include "engine/propagate/post.h"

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
    struct post post;
    struct block lanes;   /* one for each local partition */
    struct block benches; /* one for each thread */
};

static struct lane *lane_of(const struct run *run, uint32_t local)
{
    return (struct lane *)run->lanes.data + local;
}

static struct bench *bench_of(const struct run *run, uint32_t thread)
{
    return (struct bench *)run->benches.data + thread;
}

static bool compact(const struct run *run, uint32_t local)
{
    struct store *store = operator_store(run->what.share, local);
    if (run->what.tapes &&
        !tape_add_compaction(&run->what.tapes[local], &run->world->ledger.scratch, store))
        return false;
    store_compact(store);
    return true;
}

/* After any failure on this rank the three moves do nothing, and the next agreement ends the run.
 */
static void offer(const struct run *run, uint32_t local, struct lane *lane, struct bench *bench)
{
    struct store *store = operator_store(run->what.share, local);
    lane->touched = false;
    lane->pick_count = lane->offer_count = 0;
    lane->sent_count = lane->received_count = 0;
    if (ledger_failed(&run->world->ledger))
        return;
    store->steps++;
    if (run->step.due)
        store_pay_debts(store, run->step.due);
    /* Rows die only at Clifford gates, so this is at the rotation after one, which finds no debts.
     */
    if (run->step.kind == STEP_ROTATE && store->dead_count > store->count / DEAD_SHARE &&
        !(compact(run, local) && run->what.kernels->index(store, &run->step)))
        return;
    lane->rows_before = store->count;
    uint32_t id = run->world->first + local;
    uint32_t partner = id ^ run->offset;
    if (store->count > 0 && run->what.kernels->offer(store, &run->step, lane, bench))
        lane_address(lane, bench, run->what.share, id, run->paired ? &partner : NULL);
    store->offered += lane->offer_count;
}

static void accept(const struct run *run, uint32_t local, struct lane *lane, struct bench *bench)
{
    struct store *store = operator_store(run->what.share, local);
    struct batch all;
    if (lane->received_count > 0 && !ledger_failed(&run->world->ledger) &&
        lane_gather(lane, bench, store->shape, &all) &&
        run->what.kernels->accept(store, &run->step, lane, bench, &all))
        lane_return_replies(lane, &all);
}

static void index_new_rows(const struct run *run, uint32_t local)
{
    struct store *store = operator_store(run->what.share, local);
    if (store->indexed < store->count)
        run->what.kernels->index(store, &run->step);
}

static void take_replies(struct store *store, enum step_kind kind, struct batch sent)
{
    struct head *heads = store->heads.data;
    struct shape shape = store->shape;
    if (kind == STEP_ROTATE) {
        for (uint32_t i = 0; i < sent.count; i++)
            heads[offer_at(sent.offers, shape, i)->source >> ENDPOINT_ROW_SHIFT].coeff +=
                sent.replies[i];
        return;
    }
    for (uint32_t i = 0; i < sent.count; i++) {
        if (sent.replies[i] != 0) {
            bit_clear(store_dead(store),
                      offer_at(sent.offers, shape, i)->source >> ENDPOINT_ROW_SHIFT);
            store->dead_count--;
        }
    }
}

static void add_dropped(struct dropped *sum, double lost)
{
    sum->squares += lost * lost;
    sum->magnitudes += fabs(lost);
}

/* A row that a rotation touched and that is still in debt has given its sine part to no one. */
static void count_dropped(const struct store *store, const struct step *step,
                          const struct lane *lane, struct dropped *dropped)
{
    const struct head *heads = store->heads.data;
    const uint8_t *debts = store->debts.data;
    const uint64_t *mask = lane->mask.data;
    const uint32_t *picks = lane->picks.data;
    struct dropped sum = *dropped;
    for (uint32_t i = 0; step->kind == STEP_CLIFFORD && i < lane->pick_count; i++)
        add_dropped(&sum, heads[picks[i]].coeff * bit_test(store_dead(store), picks[i]));
    for (size_t word = 0; step->kind == STEP_ROTATE && word < words_for(lane->rows_before);
         word++) {
        for (uint64_t rows = mask[word]; rows; rows &= rows - 1) {
            size_t row = 64 * word + lowest_one(rows);
            if (debts[row] > 0)
                add_dropped(&sum, step->sin * heads[row].coeff * step->powers[debts[row] - 1]);
        }
    }
    *dropped = sum;
}

static void settle(const struct run *run, uint32_t local, const struct lane *lane)
{
    struct store *store = operator_store(run->what.share, local);
    if (ledger_failed(&run->world->ledger))
        return;
    for (uint32_t i = 0; i < lane->sent_count; i++)
        take_replies(store, run->step.kind, ((const struct batch *)lane->sent.data)[i]);
    if (run->what.dropped && lane->touched)
        count_dropped(store, &run->step, lane, &run->what.dropped[local]);
    if (run->what.tapes && run->step.kind == STEP_ROTATE)
        tape_add_rotation(&run->what.tapes[local], lane, run->step.gate, run->world->first + local,
                          store->shape);
}

/* Takes one partition and its only partner through the whole gate while their rows are in cache. */
static void couple_task(void *context, uint32_t item, uint32_t thread)
{
    const struct run *run = context;
    struct bench *bench = bench_of(run, thread);
    uint32_t count = run->offset ? 2 : 1;
    /* The couples are numbered by leaving out one bit in which their two partitions differ. */
    uint32_t below = run->offset ? (run->offset & (0 - run->offset)) - 1 : UINT32_MAX;
    uint32_t first = (item & below) | (item & ~below) << 1U;
    const uint32_t locals[] = {first, first ^ run->offset};
    for (uint32_t i = 0; i < count; i++)
        offer(run, locals[i], &bench->lanes[i], bench);
    for (uint32_t i = count; i-- > 0;) {
        const struct lane *other = &bench->lanes[count - 1 - i];
        bench->lanes[i].received = other->sent.data;
        bench->lanes[i].received_count = other->sent_count;
        accept(run, locals[i], &bench->lanes[i], bench);
        index_new_rows(run, locals[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        settle(run, locals[i], &bench->lanes[i]);
}

static void offer_task(void *run, uint32_t local, uint32_t thread)
{
    offer(run, local, lane_of(run, local), bench_of(run, thread));
}

static void accept_task(void *run, uint32_t local, uint32_t thread)
{
    accept(run, local, lane_of(run, local), bench_of(run, thread));
}

static void index_task(void *run, uint32_t local, uint32_t thread)
{
    (void)thread;
    index_new_rows(run, local);
}

static void settle_task(void *run, uint32_t local, uint32_t thread)
{
    (void)thread;
    settle(run, local, lane_of(run, local));
}

static void finish_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct run *run = context;
    struct store *store = operator_store(run->what.share, local);
    store_pay_debts(store, run->step.powers);
    if (store->dead_count == 0 || compact(run, local))
        store_freeze(store);
}

static void each_partition(struct run *run, crew_task *task)
{
    crew_each(&run->world->crew, run->work, run->world->partitions, task, run);
}

static bool apply_gate(struct run *run, struct error *error)
{
    struct world *world = run->world;
    run->offset = 0;
    run->paired = !step_has_offers(&run->step) ||
                  routing_offset(&run->what.share->routing, run->step.tag, &run->offset);
    if (run->paired && run->offset < world->partitions) {
        crew_each(&world->crew, run->work, world->partitions / (run->offset ? 2 : 1), couple_task,
                  run);
        return world->ranks > 1 || world_agree(world, true, error);
    }
    each_partition(run, offer_task);
    if (!post_deliver(&run->post, run->lanes.data, error))
        return false;
    each_partition(run, accept_task);
    post_reply(&run->post);
    each_partition(run, index_task);
    post_finish(&run->post);
    each_partition(run, settle_task);
    return true;
}

static bool start(struct run *run)
{
    struct world *world = run->world;
    struct operator_share *share = run->what.share;
    struct account *scratch = &world->ledger.scratch;
    if (!operator_reset(share) || !step_init(&run->step, share) ||
        !post_init(&run->post, world, &share->shape) ||
        !block_zeroed(scratch, &run->lanes, world->partitions * sizeof(struct lane)) ||
        !block_zeroed(scratch, &run->benches, world->crew.threads * sizeof(struct bench)))
        return false;
    for (uint32_t thread = 0; thread < world->crew.threads; thread++)
        bench_of(run, thread)->lanes[0].account = bench_of(run, thread)->lanes[1].account = scratch;
    for (uint32_t local = 0; local < world->partitions; local++) {
        lane_of(run, local)->account = scratch;
        struct store *store = operator_store(share, local);
        if (!run->what.kernels->index(store, &run->step) ||
            (run->what.tapes && !tape_begin(&run->what.tapes[local], scratch, store)))
            return false;
    }
    return true;
}

static void release(struct run *run)
{
    struct account *scratch = &run->world->ledger.scratch;
    for (uint32_t local = 0; local < run->lanes.bytes / sizeof(struct lane); local++)
        lane_release(lane_of(run, local));
    for (uint32_t thread = 0; thread < run->benches.bytes / sizeof(struct bench); thread++)
        bench_release(bench_of(run, thread), scratch);
    block_release(scratch, &run->lanes);
    block_release(scratch, &run->benches);
    post_release(&run->post);
    step_release(&run->step, run->what.share);
}

bool propagate(const struct propagation *propagation, struct error *error)
{
    struct operator_share *share = propagation->share;
    struct world *world = share->world;
    struct run run = {*propagation, world, .post = {.world = world, .exchange.world = world}};
    size_t gate_count = share->problem->gate_count;
    bool fine = world_agree(world, start(&run), error);
    for (size_t done = 0; fine && done < gate_count; done++) {
        step_advance(&run.step, share, (uint32_t)(gate_count - 1 - done));
        /* Owners are random, so one partition stands for all. */
        run.work = (uint64_t)operator_store(share, 0)->count * world->partitions / ROWS_FOR_WORK;
        fine = run.step.kind == STEP_NOTHING || apply_gate(&run, error);
        if (fine && propagation->after_gate)
            propagation->after_gate(propagation->context, done + 1);
    }
    if (fine && !ledger_failed(&world->ledger))
        each_partition(&run, finish_task);
    release(&run);
    return fine && world_agree(world, true, error);
}
