/* Notes on a set of comparisons: too few reps, position effects, turns, tails and noise. Each kind
 * is written once, for its strongest case and with a count of the cases, so that a campaign of many
 * cells stays readable. */
#include "collator/compare/compare.h"
#include "schemas/campaign/interleave.h"
#include "schemas/util/array.h"

#include <math.h>

static double change_of(const struct comparison *comparison)
{
    return fabs(comparison->ratio - 1);
}

/* Each score_ function ranks a comparison as a case for its note, or returns NaN if the note does
 * not apply. */

static double score_too_few(const struct comparison *comparison)
{
    return comparison->obstacle == OBSTACLE_TOO_FEW ? (double)comparison->reps_needed : NAN;
}

static double score_position(const struct comparison *comparison)
{
    double effect = fabs(log(comparison->position_effect));
    bool blinds = comparison->test == TEST_SIGN && comparison->verdict == VERDICT_UNRESOLVED &&
                  comparison->position_p < COMPARE_ALPHA && effect > fabs(log(comparison->ratio));
    return blinds ? effect : NAN;
}

static double score_false_null(const struct comparison *comparison)
{
    return comparison->is_null && comparison_has_direction(comparison)
               ? fmax(0, change_of(comparison))
               : NAN;
}

static double score_within_noise(const struct comparison *comparison)
{
    bool within = !comparison->is_null && comparison_has_direction(comparison) &&
                  change_of(comparison) <= comparison->noise_floor;
    return within ? comparison->noise_floor - change_of(comparison) : NAN;
}

static double score_noise(const struct comparison *comparison)
{
    return comparison->is_null ? comparison->noise_floor : NAN;
}

/* A lower tail is of no concern where the arm is lower anyway, or is shown to be higher. */
static double score_tail(const struct comparison *comparison)
{
    const struct tail *tail = &comparison->tail;
    if (tail->evidence == TAIL_NONE ||
        (tail->direction < 0 && comparison_has_direction(comparison)))
        return NAN;
    return tail->ratio * (double)tail->reps / (double)tail->of_reps;
}

static double score_unpaired(const struct comparison *comparison)
{
    return comparison->test == TEST_UNPAIRED ? 0 : NAN;
}

static double score_interleaved(const struct comparison *comparison)
{
    return comparison->interleaved ? 0 : NAN;
}

static double score_turns(const struct comparison *comparison)
{
    const struct turn_check *turns = &comparison->turns;
    bool withheld = turns->applies && comparison->verdict == VERDICT_UNRESOLVED &&
                    comparison->p_adjusted < COMPARE_ALPHA &&
                    comparison->tail.evidence == TAIL_NONE;
    return turns->depends || withheld ? fabs(log(turns->short_ratio / turns->long_ratio)) : NAN;
}

/* Peak memory moves in coarse steps, which more reps do not make finer. */
static double score_advice(const struct comparison *comparison)
{
    bool helps = comparison->reps_to_resolve && unit_of_name(comparison->metric_name) != UNIT_BYTES;
    return helps ? (double)comparison->reps_to_resolve : NAN;
}

static void put_subject(struct buffer *text, const struct comparison *comparison,
                        const struct dataset *data, size_t cases)
{
    buffer_printf(text, "%s of %s", comparison->metric_name, data->arms[comparison->arm].name);
    if (data->cell_count > 1)
        buffer_printf(text, " in cell %s", data->cells[comparison->cell].name);
    if (cases > 1)
        buffer_printf(text, " (the largest of %zu cases)", cases);
}

static void write_too_few(struct buffer *text, const struct comparison *comparison,
                          const struct dataset *data, size_t cases)
{
    buffer_printf(text, "%zu comparison%s too few %s to show a direction", cases,
                  cases == 1 ? " has" : "s have", data->paired ? "reps" : "samples");
    if (comparison->family > 1)
        buffer_printf(text, " after Holm's correction for %zu", comparison->family);
    buffer_printf(text, "; it takes at least %zu%s.", comparison->reps_needed,
                  data->paired ? "" : " of each arm");
}

static void write_position(struct buffer *text, const struct comparison *comparison,
                           const struct dataset *data, size_t cases)
{
    buffer_printf(text, "Running later in a rep multiplies ");
    put_subject(text, comparison, data, cases);
    buffer_printf(text,
                  " by %.3f, which hides any smaller change. `pairing: block` cancels this, and "
                  "needs at least %zu reps.",
                  comparison->position_effect,
                  family_reps_needed(TEST_BLOCK_SIGN, COMPARE_ALPHA / (double)comparison->family));
}

static void write_false_null(struct buffer *text, const struct comparison *comparison,
                             const struct dataset *data, size_t cases)
{
    buffer_puts(text, "The null control differs from its baseline: ");
    put_subject(text, comparison, data, cases);
    buffer_printf(text,
                  " is %s. Unless that is chance, something other than the program differs "
                  "between the arms.",
                  verdict_name(comparison->verdict));
}

static void write_within_noise(struct buffer *text, const struct comparison *comparison,
                               const struct dataset *data, size_t cases)
{
    buffer_printf(text, "The change of %.2g%% in ", 100 * change_of(comparison));
    put_subject(text, comparison, data, cases);
    buffer_printf(text, " lies within the null control's noise floor of %.1f%%.",
                  100 * comparison->noise_floor);
}

static void write_noise(struct buffer *text, const struct comparison *comparison,
                        const struct dataset *data, size_t cases)
{
    buffer_printf(text, "The null control's noise floor is %.1f%%, for ",
                  100 * comparison->noise_floor);
    put_subject(text, comparison, data, cases);
    buffer_putc(text, '.');
}

static void write_tail(struct buffer *text, const struct comparison *comparison,
                       const struct dataset *data, size_t cases)
{
    const struct tail *tail = &comparison->tail;
    buffer_printf(text, "In %zu of %zu %s, ", tail->reps, tail->of_reps,
                  data->paired ? "reps" : "samples");
    put_subject(text, comparison, data, cases);
    buffer_printf(text, " is about %.3g times that of %s, which the median does not show.",
                  tail->ratio, data->arms[comparison->baseline].name);
    if (tail->evidence == TAIL_SUSPECTED)
        buffer_puts(text, " That could be chance; a longer run would tell.");
}

static void write_unpaired(struct buffer *text, const struct comparison *comparison,
                           const struct dataset *data, size_t cases)
{
    (void)comparison;
    (void)data;
    (void)cases;
    buffer_puts(text,
                "Imported samples are unpaired: the Mann-Whitney test cannot tell a change in "
                "the program from a change in the machine between the two series.");
}

static void write_interleaved(struct buffer *text, const struct comparison *comparison,
                              const struct dataset *data, size_t cases)
{
    (void)comparison;
    (void)data;
    (void)cases;
    buffer_puts(text, "The arms were interleaved: they took turns on the same cores, and "
                      "wall_seconds counts only an arm's own turns.");
}

static void write_turns(struct buffer *text, const struct comparison *comparison,
                        const struct dataset *data, size_t cases)
{
    const struct turn_check *turns = &comparison->turns;
    buffer_puts(text, "The ratio for ");
    put_subject(text, comparison, data, cases);
    buffer_printf(text, " is %.3f with short turns and %.3f with long ones. ", turns->short_ratio,
                  turns->long_ratio);
    buffer_puts(text,
                turns->depends
                    ? "Interleaving biases it, as when the arms use the cache differently, "
                      "so its interval was widened. Use longer turns, or no `interleave`."
                    : "These reps are too noisy to rule out a bias of the turns as large as the "
                      "change; more reps would tell.");
}

static void write_advice(struct buffer *text, const struct comparison *comparison,
                         const struct dataset *data, size_t cases)
{
    buffer_puts(text, "Noise leaves ");
    put_subject(text, comparison, data, cases);
    buffer_printf(text, " unresolved after %zu reps; it would take about %zu. ",
                  comparison->arm_samples, comparison->reps_to_resolve);
    if (!comparison->interleaved && campaign_is_metered(comparison->metric_name))
        buffer_puts(text, "If the arms mostly compute, `interleave: true` (ab --interleave) needs "
                          "far fewer. ");
    buffer_puts(text, "A quieter machine or a wider `margin` would help.");
}

static const struct note_kind {
    const char *topic;
    bool is_warning;
    bool by_family; /* one note for time, one for memory and one for the rest */
    double (*score)(const struct comparison *comparison);
    void (*write)(struct buffer *text, const struct comparison *comparison,
                  const struct dataset *data, size_t cases);
} note_kinds[] = {
    {"unpaired", false, false, score_unpaired, write_unpaired},
    {"interleaved", false, false, score_interleaved, write_interleaved},
    {"turns", true, true, score_turns, write_turns},
    {"advice", false, false, score_advice, write_advice},
    {"reps", true, false, score_too_few, write_too_few},
    {"position", true, true, score_position, write_position},
    {"tail", true, true, score_tail, write_tail},
    {"null", true, true, score_false_null, write_false_null},
    {"noise", false, true, score_noise, write_noise},
    {"noise", true, true, score_within_noise, write_within_noise},
};

static void add_note(struct comparison_set *set, const struct dataset *data,
                     const struct note_kind *kind, enum unit unit)
{
    const struct comparison *clearest = NULL;
    double highest = 0;
    size_t cases = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct comparison *comparison = &set->items[i];
        double score = kind->score(comparison);
        if (isnan(score) || (kind->by_family && unit_of_name(comparison->metric_name) != unit))
            continue;
        if (cases++ == 0 || score > highest) {
            clearest = comparison;
            highest = score;
        }
    }
    if (!clearest)
        return;

    struct buffer text = {0};
    kind->write(&text, clearest, data, cases);
    struct comparison_note note = {kind->topic, kind->is_warning,
                                   arena_strdup(&set->arena, buffer_text(&text))};
    ARRAY_PUSH(set->notes, set->note_count, set->note_capacity, note);
    buffer_release(&text);
}

/* Copies a null control's noise floor to every comparison of the same cell and metric. */
static void spread_noise_floor(struct comparison_set *set, size_t null)
{
    const struct comparison *control = &set->items[null];
    double reach = fmax(fabs(control->low - 1), fabs(control->high - 1));
    size_t first = null;
    while (first > 0 && set->items[first - 1].cell == control->cell)
        first--;
    for (size_t i = first; i < set->count && set->items[i].cell == control->cell; i++)
        if (set->items[i].metric == control->metric)
            set->items[i].noise_floor = fmax(set->items[i].noise_floor, reach);
}

void judge_notes(struct comparison_set *set, const struct dataset *data)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].is_null)
            spread_noise_floor(set, i);
    for (size_t i = 0; i < ARRAY_COUNT(note_kinds); i++)
        for (int unit = 0; unit < (note_kinds[i].by_family ? FAMILY_COUNT : 1); unit++)
            add_note(set, data, &note_kinds[i], (enum unit)unit);
}
