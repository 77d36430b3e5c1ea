#include "engine/graph/survey.h"

#include "engine/graph/checkpoints.h"

/* Once the survey is finished, each is the most over the ranks. */
struct gate_memory {
    int64_t segment;    /* that the gate adds to its segment; then the sum up to this gate */
    int64_t checkpoint; /* at a cut after the gate */
    int64_t working;    /* that a segment needs besides; the most up to this gate */
};

enum {
    /* A row's share of a segment's sources, sinks, nodes, slopes and widest layer. */
    WORKING_ROW_BYTES = 96,
    /* A partition's share of the small blocks of a build and a replay. */
    WORKING_PARTITION_BYTES = 2048,
    SCALING_BYTES = sizeof(uint32_t) + sizeof(uint8_t) + sizeof(double),
};

/* The most that a block of this content takes. */
static double with_room(double bytes)
{
    return 1.5 * bytes;
}

static double with_close_room(double bytes)
{
    return bytes * (1 + 1.0 / MEM_CLOSE_SHARE);
}

static struct gate_memory *gate_at(const struct survey *survey, size_t done)
{
    return (struct gate_memory *)survey->gates.data + done - 1;
}

/* Adds up the partitions' counts since the last call. */
static struct tally_counts take_counts(const struct survey *survey)
{
    struct tally_counts sum = {0};
    for (uint32_t local = 0; local < survey->observed.share->world->partitions; local++) {
        struct tally_counts *counts = &survey->observed.tapes[local].tally.counts;
        sum.endpoints += counts->endpoints;
        sum.slots += counts->slots;
        sum.scalings += counts->scalings;
        sum.tape_bytes += counts->tape_bytes;
        *counts = (struct tally_counts){0};
    }
    return sum;
}

/* The tape shrinks as the graph grows, so a gate needs only the larger of the two. */
static double segment_bytes(const struct survey *survey, const struct circuit_gate *gate,
                            size_t new_rows)
{
    const struct world *world = survey->observed.share->world;
    const struct layout *layout = survey->layout;
    struct tally_counts counts = take_counts(survey);
    double cores = (double)gate_layer_count(gate) * world->partitions;
    double records = layout->records_every_slot ? cores * world->size : (double)counts.slots;
    double frames = cores * (double)layout->core_width +
                    records * (double)(layout->record_width + layout->exchange_width);
    double payload =
        (double)(counts.endpoints * sizeof(uint32_t) + counts.scalings * SCALING_BYTES);
    double graph =
        with_room(frames) + with_close_room(payload) + (double)(new_rows * graph_node_bytes(true));
    return fmax(graph, with_close_room((double)counts.tape_bytes));
}

static bool after_gate(void *context, size_t done)
{
    struct survey *survey = context;
    const struct operator_share *share = survey->observed.share;
    struct world *world = share->world;
    struct tape *tapes = survey->observed.tapes;
    size_t rows = 0;
    double taped = 0;
    for (uint32_t local = 0; local < world->partitions; local++) {
        rows += operator_term_table(share, local)->count;
        taped += tapes[local].discards ? 0 : (double)tapes[local].memory.bytes;
    }
    double live = (double)world->tracker.live;
    double evolving = live - taped - (double)survey->gates.bytes;
    struct gate_memory *gate = gate_at(survey, done);
    gate->segment =
        (int64_t)segment_bytes(survey, &share->problem->gates[survey->gate_count - done],
                               rows > survey->rows ? rows - survey->rows : 0);
    gate->checkpoint = checkpoint_bytes(share);
    gate->working = (int64_t)with_room(evolving) + (int64_t)rows * WORKING_ROW_BYTES;
    survey->rows = rows;
    if (taped > 0 && live + evolving / 4 > (double)world->tracker.limit)
        for (uint32_t local = 0; local < world->partitions; local++)
            tape_discard(&tapes[local], &world->tracker.scratch);
    return !survey->observed.after_gate ||
           survey->observed.after_gate(survey->observed.context, done);
}

bool survey_begin(struct survey *survey, struct propagation *propagation,
                  const struct layout *layout, bool keep_tapes)
{
    struct world *world = propagation->share->world;
    survey_release(survey);
    *survey = (struct survey){*propagation, layout,
                              .gate_count = propagation->share->problem->gate_count};
    for (uint32_t local = 0; local < world->partitions; local++)
        propagation->tapes[local] = (struct tape){.tallies = true, .discards = !keep_tapes};
    propagation->after_gate = after_gate;
    propagation->context = survey;
    return mem_block_zeroed(&world->tracker.scratch, &survey->gates,
                            survey->gate_count * sizeof(struct gate_memory));
}

bool survey_end(struct survey *survey)
{
    const struct world *world = survey->observed.share->world;
    world_max_integers(world, survey->gates.data, survey->gates.bytes / sizeof(int64_t));
    for (size_t done = 2; done <= survey->gate_count; done++) {
        struct gate_memory *gate = gate_at(survey, done);
        gate->segment += gate[-1].segment;
        if (gate->working < gate[-1].working)
            gate->working = gate[-1].working;
    }
    survey->finished = true;
    return world_max(world, survey->observed.tapes[0].discards) == 0;
}

void survey_release(struct survey *survey)
{
    if (survey->gates.data)
        mem_block_release(&survey->observed.share->world->tracker.scratch, &survey->gates);
}

size_t survey_most_cuts(const struct survey *survey, size_t wanted)
{
    size_t places = survey->gate_count > 0 ? survey->gate_count - 1 : 0;
    return wanted < places ? wanted : places;
}

static double bytes_until(const struct survey *survey, size_t done)
{
    return done > 0 ? (double)gate_at(survey, done)->segment : 0;
}

/* The end of the segment that starts at `start`, when `cuts_left` cuts are still to be placed. */
static size_t next_cut(const struct survey *survey, size_t start, size_t cuts_left)
{
    if (cuts_left == 0)
        return survey->gate_count;
    double before = bytes_until(survey, start);
    double share = (bytes_until(survey, survey->gate_count) - before) / (double)(cuts_left + 1);
    size_t low = start + 1;
    size_t high = survey->gate_count - cuts_left;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bytes_until(survey, middle) - before < share)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void survey_place_cuts(const struct survey *survey, size_t count, size_t *cuts)
{
    for (size_t i = 0; i < count; i++)
        cuts[i] = next_cut(survey, i > 0 ? cuts[i - 1] : 0, count - i);
}

double survey_need(const struct survey *survey, size_t count)
{
    const struct operator_share *share = survey->observed.share;
    double partitions = share->world->partitions;
    double kept = (double)(3 * share->problem->parameter_count * sizeof(double));
    double most = 0;
    for (size_t i = 0, start = 0; i <= count; i++) {
        size_t end = next_cut(survey, start, count - i);
        double bytes = bytes_until(survey, end) - bytes_until(survey, start);
        double spare = fmin(bytes, partitions * TAPE_SHRINK_BYTES);
        most = fmax(most, bytes + spare + (double)gate_at(survey, end)->working);
        kept += i < count ? (double)gate_at(survey, end)->checkpoint : 0;
        start = end;
    }
    return kept + most + partitions * WORKING_PARTITION_BYTES;
}
