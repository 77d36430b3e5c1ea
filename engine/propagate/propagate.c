#include "engine/propagate/propagate.h"

#include "engine/propagate/offer_exchange.h"

enum {
    DEAD_SHARE = 8,     /* compact once one row in this many is dead */
    SPARE_SHARE = 8,    /* an operator over max_terms is cut to leave one place in this many free */
    ROWS_FOR_WORK = 16, /* about one row in this many anticommutes with a gate */
};

struct propagator {
    struct propagation what;
    struct world *world;
    struct step step;
    bool paired; /* each partition has one partner: itself XOR `offset` */
    uint32_t offset;
    uint64_t work;
    uint32_t last_layer; /* the id of the last step that a graph has a layer for */
    uint32_t run_count;  /* changes of the cosine so far; see graph.h */
    struct offer_exchange transfer;
    struct mem_block scratches;        /* one for each local partition */
    struct mem_block thread_scratches; /* one for each thread */
    struct mem_block size_counts;      /* for trim_threshold() */
    struct mem_block values;           /* for a time series: a double for each local partition */
};

static struct partition_scratch *partition_scratch_of(const struct propagator *run, uint32_t local)
{
    return (struct partition_scratch *)run->scratches.data + local;
}

static struct thread_scratch *thread_scratch_of(const struct propagator *run, uint32_t thread)
{
    return (struct thread_scratch *)run->thread_scratches.data + thread;
}

static bool compact(const struct propagator *run, uint32_t local)
{
    struct term_table *table = operator_term_table(run->what.share, local);
    term_table_apply_scales(table, run->step.powers);
    if (run->what.tapes &&
        !tape_add_compaction(&run->what.tapes[local], &run->world->tracker.scratch, table))
        return false;
    term_table_compact(table);
    /* A tape goes on growing when the operator has passed its peak. */
    if (run->what.tapes && table->count < table->most_rows - table->most_rows / 3)
        term_table_shrink(table);
    return true;
}

/* After a failed allocation on this rank, the three phases do nothing, and the next world_agree()
 * ends the propagation. */
static void offer(const struct propagator *run, uint32_t local, struct partition_scratch *scratch,
                  struct thread_scratch *temp)
{
    struct term_table *table = operator_term_table(run->what.share, local);
    scratch->touched = false;
    scratch->pick_count = scratch->offer_count = 0;
    scratch->sent_count = scratch->received_count = 0;
    if (mem_tracker_failed(&run->world->tracker))
        return;
    table->steps++;
    if (run->step.flush_powers)
        term_table_apply_scales(table, run->step.flush_powers);
    if (step_is_recorded(run->step.kind) && table->dead_count > table->count / DEAD_SHARE &&
        !(compact(run, local) && run->what.kernels->index(table, &run->step)))
        return;
    scratch->rows_before = table->count;
    uint32_t id = run->world->first + local;
    uint32_t partner = id ^ run->offset;
    if (table->count > 0 && run->what.kernels->offer(table, &run->step, scratch, temp))
        partition_scratch_make_batches(scratch, temp, run->what.share, id,
                                       run->paired ? &partner : NULL);
    table->offered += scratch->offer_count;
}

static void accept(const struct propagator *run, uint32_t local, struct partition_scratch *scratch,
                   struct thread_scratch *temp)
{
    struct term_table *table = operator_term_table(run->what.share, local);
    struct batch all;
    if (scratch->received_count > 0 && !mem_tracker_failed(&run->world->tracker) &&
        partition_scratch_gather(scratch, temp, table->format, &all) &&
        run->what.kernels->accept(table, &run->step, scratch, temp, &all))
        partition_scratch_return_replies(scratch, &all);
}

static void index_new_rows(const struct propagator *run, uint32_t local)
{
    struct term_table *table = operator_term_table(run->what.share, local);
    if (table->indexed < table->count)
        run->what.kernels->index(table, &run->step);
}

static void take_replies(struct term_table *table, enum step_kind kind, struct batch sent)
{
    struct row_head *heads = table->heads.data;
    struct row_format format = table->format;
    if (kind == STEP_ROTATE) {
        for (uint32_t i = 0; i < sent.count; i++)
            heads[offer_at(sent.offers, format, i)->source >> ENDPOINT_ROW_SHIFT].coeff +=
                sent.replies[i];
        return;
    }
    for (uint32_t i = 0; i < sent.count; i++) {
        if (sent.replies[i] != 0) {
            bit_clear(term_table_dead(table),
                      offer_at(sent.offers, format, i)->source >> ENDPOINT_ROW_SHIFT);
            table->dead_count--;
        }
    }
}

/* A row that a rotation touched and that still has a pending scale made no offer and took none, so
 * its sine part was dropped. */
static void count_dropped(const struct term_table *table, const struct step *step,
                          const struct partition_scratch *scratch, struct dropped_sums *dropped)
{
    const struct row_head *heads = table->heads.data;
    const uint8_t *pending_scales = table->pending_scales.data;
    const uint64_t *mask = scratch->mask.data;
    const uint32_t *picks = scratch->picks.data;
    struct dropped_sums sum = *dropped;
    for (uint32_t i = 0; step->kind == STEP_CLIFFORD && i < scratch->pick_count; i++)
        dropped_add(&sum, heads[picks[i]].coeff * bit_test(term_table_dead(table), picks[i]));
    for (uint32_t i = 0; step->kind == STEP_TRANSFER && i < scratch->pick_count; i++)
        dropped_add(&sum, step->sin * heads[picks[i]].coeff);
    for (size_t word = 0; step->kind == STEP_ROTATE && word < words_for(scratch->rows_before);
         word++) {
        for (uint64_t rows = mask[word]; rows; rows &= rows - 1) {
            size_t row = 64 * word + lowest_one(rows);
            if (pending_scales[row] > 0)
                dropped_add(&sum,
                            step->sin * heads[row].coeff * step->powers[pending_scales[row] - 1]);
        }
    }
    *dropped = sum;
}

static struct dropped_sums *dropped_of(const struct propagator *run, uint32_t local)
{
    return run->what.dropped ? &run->what.dropped[local] : NULL;
}

static void apply_replies(const struct propagator *run, uint32_t local,
                          const struct partition_scratch *scratch)
{
    struct term_table *table = operator_term_table(run->what.share, local);
    if (mem_tracker_failed(&run->world->tracker))
        return;
    for (uint32_t i = 0; i < scratch->sent_count; i++)
        take_replies(table, run->step.kind, ((const struct batch *)scratch->sent.data)[i]);
    if (run->what.dropped && scratch->touched)
        count_dropped(table, &run->step, scratch, &run->what.dropped[local]);
    if (run->what.tapes && step_is_recorded(run->step.kind))
        tape_add_step(&run->what.tapes[local], scratch, &run->step, table,
                      run->world->first + local, run->run_count);
    if (run->what.drop_small && scratch->touched && step_scales(run->step.kind))
        trim_rows(table, scratch->mask.data, scratch->rows_before, run->step.powers,
                  run->step.min_coeff, dropped_of(run, local));
}

/* Runs all three phases for a partition and its only partner, while their rows are in the cache. */
static void partners_task(void *context, uint32_t item, uint32_t thread)
{
    const struct propagator *run = context;
    struct thread_scratch *temp = thread_scratch_of(run, thread);
    uint32_t count = run->offset ? 2 : 1;
    /* `item` is the first partition's index without the lowest bit in which the two differ. */
    uint32_t below = run->offset ? (run->offset & (0 - run->offset)) - 1 : UINT32_MAX;
    uint32_t first = (item & below) | (item & ~below) << 1U;
    const uint32_t locals[] = {first, first ^ run->offset};
    for (uint32_t i = 0; i < count; i++)
        offer(run, locals[i], &temp->scratches[i], temp);
    for (uint32_t i = count; i-- > 0;) {
        const struct partition_scratch *other = &temp->scratches[count - 1 - i];
        temp->scratches[i].received = other->sent.data;
        temp->scratches[i].received_count = other->sent_count;
        accept(run, locals[i], &temp->scratches[i], temp);
        index_new_rows(run, locals[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        apply_replies(run, locals[i], &temp->scratches[i]);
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

static void replies_task(void *run, uint32_t local, uint32_t thread)
{
    (void)thread;
    apply_replies(run, local, partition_scratch_of(run, local));
}

static void trim_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct propagator *run = context;
    struct term_table *table = operator_term_table(run->what.share, local);
    if (!mem_tracker_failed(&run->world->tracker))
        trim_rows(table, NULL, table->count, run->step.powers, run->step.hot_limit,
                  dropped_of(run, local));
}

static void value_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct propagator *run = context;
    ((double *)run->values.data)[local] =
        operator_partition_value(run->what.share, local, run->step.powers);
}

static void finish_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct propagator *run = context;
    struct term_table *table = operator_term_table(run->what.share, local);
    term_table_apply_scales(table, run->step.powers);
    if (table->dead_count > 0 && !compact(run, local))
        return;
    if (run->what.tapes)
        tape_end(&run->what.tapes[local], &run->world->tracker.scratch, table);
    term_table_freeze(table);
}

static void each_partition(struct propagator *run, thread_pool_task *task)
{
    thread_pool_each(&run->world->pool, run->work, run->world->partitions, task, run);
}

static bool apply_step(struct propagator *run, struct error *error)
{
    struct world *world = run->world;
    run->offset = 0;
    run->paired = !step_has_offers(&run->step) ||
                  routing_offset(&run->what.share->routing, run->step.tag, &run->offset);
    if (run->paired && run->offset < world->partitions) {
        thread_pool_each(&world->pool, run->work, world->partitions / (run->offset ? 2 : 1),
                         partners_task, run);
        return world->ranks > 1 || world_agree(world, true, error);
    }
    each_partition(run, offer_task);
    if (!offer_exchange_deliver(&run->transfer, run->scratches.data, error))
        return false;
    each_partition(run, accept_task);
    offer_exchange_reply(&run->transfer);
    each_partition(run, index_task);
    exchange_finish(&run->transfer.exchange);
    each_partition(run, replies_task);
    return true;
}

/* Collective. */
static uint64_t count_terms(const struct propagator *run)
{
    int64_t count = (int64_t)operator_count(run->what.share);
    world_sum_integers(run->world, &count, 1);
    return (uint64_t)count;
}

/* Collective. */
static void keep_within_max_terms(struct propagator *run)
{
    uint64_t most = run->what.max_terms;
    if (most == 0 || count_terms(run) <= most)
        return;
    double threshold = trim_threshold(run->what.share, run->step.powers, most - most / SPARE_SHARE,
                                      &run->size_counts);
    *run->what.raised_min_coeff = run->step.hot_limit = fmax(run->step.hot_limit, threshold);
    each_partition(run, trim_task);
}

/* Collective. Applies the limits on size to every term, also to those that no gate touched. */
static void trim_all(struct propagator *run)
{
    if (run->what.drop_small)
        each_partition(run, trim_task);
    keep_within_max_terms(run);
}

static void count_runs(struct propagator *run, uint32_t id)
{
    const struct problem *problem = run->what.share->problem;
    if (!step_is_recorded(step_kind_at(problem, id)))
        return;
    run->run_count += !step_same_cosine(problem, run->last_layer, id);
    run->last_layer = id;
}

static bool apply_gate(struct propagator *run, uint32_t index, struct error *error)
{
    struct operator_share *share = run->what.share;
    const struct circuit_gate *gate = &share->problem->gates[index];
    for (uint32_t part = 0; part < gate_step_count(gate); part++) {
        if (run->what.tapes)
            count_runs(run, step_id(index, part));
        step_advance(&run->step, share, step_id(index, part));
        if (run->step.kind == STEP_NOTHING)
            return true;
        /* Terms are spread by hash, so one partition's size stands for all. */
        run->work =
            (uint64_t)operator_term_table(share, 0)->count * run->world->partitions / ROWS_FOR_WORK;
        if (!apply_step(run, error))
            return false;
    }
    if (!gate->exact)
        keep_within_max_terms(run);
    return true;
}

static bool end_time_step(struct propagator *run, struct error *error)
{
    if (!world_agree(run->world, true, error))
        return false;
    each_partition(run, value_task);
    double value = 0;
    for (uint32_t local = 0; local < run->world->partitions; local++)
        value += ((const double *)run->values.data)[local];
    world_sum_reals(run->world, &value, 1);
    run->what.after_step(run->what.context, value, count_terms(run));
    return true;
}

/* Whether every row keeps its term and stays alive. */
static bool has_fixed_rows(const struct propagation *propagation)
{
    const struct problem *problem = propagation->share->problem;
    for (size_t i = propagation->gates_after; i < problem->gate_count - propagation->gates_before;
         i++)
        if (step_kind_of(&problem->gates[i]) == STEP_CLIFFORD)
            return false;
    return !propagation->drop_small && !propagation->max_terms;
}

static bool start(struct propagator *run)
{
    struct world *world = run->world;
    struct operator_share *share = run->what.share;
    struct mem_account *scratch = &world->tracker.scratch;
    if (!(run->what.resume ? operator_thaw(share) : operator_reset(share)) ||
        !step_init(&run->step, share, run->what.floor) ||
        (run->what.max_terms && !trim_reserve(world, &run->size_counts)) ||
        (run->what.step_gates &&
         !mem_block_resize(scratch, &run->values, world->partitions * sizeof(double))) ||
        !offer_exchange_init(&run->transfer, world, &share->format) ||
        !mem_block_zeroed(scratch, &run->scratches,
                          world->partitions * sizeof(struct partition_scratch)) ||
        !mem_block_zeroed(scratch, &run->thread_scratches,
                          world->pool.threads * sizeof(struct thread_scratch)))
        return false;
    if (run->what.max_terms)
        run->step.hot_limit = *run->what.raised_min_coeff;
    bool fixed_rows = run->what.tapes && has_fixed_rows(&run->what);
    for (uint32_t thread = 0; thread < world->pool.threads; thread++)
        thread_scratch_of(run, thread)->scratches[0].account =
            thread_scratch_of(run, thread)->scratches[1].account = scratch;
    for (uint32_t local = 0; local < world->partitions; local++) {
        partition_scratch_of(run, local)->account = scratch;
        struct term_table *table = operator_term_table(share, local);
        if (!run->what.kernels->index(table, &run->step) ||
            (run->what.tapes && !tape_begin(&run->what.tapes[local], scratch, table, fixed_rows)))
            return false;
    }
    return true;
}

static void release(struct propagator *run)
{
    struct mem_account *scratch = &run->world->tracker.scratch;
    for (uint32_t local = 0; local < run->scratches.bytes / sizeof(struct partition_scratch);
         local++)
        partition_scratch_release(partition_scratch_of(run, local));
    for (uint32_t thread = 0; thread < run->thread_scratches.bytes / sizeof(struct thread_scratch);
         thread++)
        thread_scratch_release(thread_scratch_of(run, thread), scratch);
    mem_blocks_release(scratch, &run->scratches, &run->thread_scratches, &run->size_counts,
                       &run->values);
    offer_exchange_release(&run->transfer);
    step_release(&run->step, run->what.share);
}

bool propagation_add_tapes(struct propagation *propagation, struct mem_block *memory)
{
    struct world *world = propagation->share->world;
    bool made =
        mem_block_zeroed(&world->tracker.scratch, memory, world->partitions * sizeof(struct tape));
    propagation->tapes = memory->data;
    return made;
}

void propagation_release_tapes(struct propagation *propagation, struct mem_block *memory)
{
    struct mem_account *scratch = &propagation->share->world->tracker.scratch;
    for (size_t local = 0; local < memory->bytes / sizeof(struct tape); local++)
        tape_release(&propagation->tapes[local], scratch);
    mem_block_release(scratch, memory);
    propagation->tapes = NULL;
}

bool propagate(const struct propagation *propagation, struct error *error)
{
    struct operator_share *share = propagation->share;
    struct world *world = share->world;
    struct propagator run = {*propagation, world,
                             .transfer = {.world = world, .exchange.world = world}};
    size_t gate_count = share->problem->gate_count;
    bool ok = world_agree(world, start(&run), error);
    if (ok && propagation->gates_before == 0)
        trim_all(&run);
    size_t end = gate_count - propagation->gates_after;
    for (size_t done = propagation->gates_before; ok && done < end; done++) {
        if (propagation->step_gates && done > 0 && done % propagation->step_gates == 0)
            ok = end_time_step(&run, error);
        ok = ok && apply_gate(&run, (uint32_t)(gate_count - 1 - done), error);
        if (ok && propagation->after_gate &&
            !propagation->after_gate(propagation->context, done + 1))
            ok = error_set(error, STATUS_INCOMPLETE,
                           "the propagation was stopped at gate %zu of %zu", done + 1, gate_count);
    }
    if (ok && propagation->gates_after == 0)
        trim_all(&run);
    if (ok && !mem_tracker_failed(&world->tracker))
        each_partition(&run, finish_task);
    release(&run);
    return ok && world_agree(world, true, error);
}
