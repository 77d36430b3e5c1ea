/* pairing_settle() sorts the launches by cell, unit, allocation, rep and arm, so that each attempt
 * is a contiguous range. Memory grows with the recorded launches, not the planned ones. */
#include "schemas/run/pairing.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

struct pairing_entry {
    struct pairing_launch launch;
    int unit;
    size_t arrival; /* so that the first of two copies is the one kept */
};

struct attempt {
    size_t cell;
    int unit;
    enum rep_state state;
    size_t first; /* in `entries` */
    size_t count;
    size_t failures;
};

struct pairing {
    const struct campaign *campaign;
    int unit_reps;
    struct pairing_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    size_t arrivals;
    struct attempt *chosen; /* one for each unit that has a launch, in order */
    size_t chosen_count;
    size_t chosen_capacity;
    struct pairing_tally *tallies; /* one for each cell */
    struct arena arena;
};

struct pairing *pairing_create(const struct campaign *campaign)
{
    struct pairing *pairing = xcalloc(1, sizeof *pairing);
    pairing->campaign = campaign;
    pairing->unit_reps = campaign->pairing == PAIRING_BLOCK ? 2 : 1;
    pairing->tallies = arena_alloc(&pairing->arena, campaign->cell_count, sizeof *pairing->tallies);
    return pairing;
}

void pairing_destroy(struct pairing *pairing)
{
    if (!pairing)
        return;
    arena_release(&pairing->arena);
    free(pairing->entries);
    free(pairing->chosen);
    free(pairing);
}

void pairing_add(struct pairing *pairing, struct pairing_launch launch)
{
    const struct campaign *campaign = pairing->campaign;
    if (launch.cell >= campaign->cell_count || launch.arm >= campaign->arm_count ||
        launch.rep < 0 || launch.rep >= campaign->reps)
        return;
    size_t count = pairing->entry_count;
    const char *last = count > 0 ? pairing->entries[count - 1].launch.allocation : NULL;
    launch.allocation = last && strcmp(last, launch.allocation) == 0
                            ? last
                            : arena_strdup(&pairing->arena, launch.allocation);
    struct pairing_entry entry = {launch, launch.rep / pairing->unit_reps, pairing->arrivals++};
    ARRAY_PUSH(pairing->entries, pairing->entry_count, pairing->entry_capacity, entry);
}

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))

static int compare_attempts(const struct pairing_entry *first, const struct pairing_entry *second)
{
    if (first->launch.cell != second->launch.cell)
        return COMPARE(first->launch.cell, second->launch.cell);
    if (first->unit != second->unit)
        return COMPARE(first->unit, second->unit);
    return strcmp(first->launch.allocation, second->launch.allocation);
}

static int compare_launches(const struct pairing_entry *first, const struct pairing_entry *second)
{
    int order = compare_attempts(first, second);
    if (order == 0)
        order = COMPARE(first->launch.rep, second->launch.rep);
    return order != 0 ? order : COMPARE(first->launch.arm, second->launch.arm);
}

static int compare_entries(const void *first_entry, const void *second_entry)
{
    const struct pairing_entry *first = first_entry;
    const struct pairing_entry *second = second_entry;
    int order = compare_launches(first, second);
    return order != 0 ? order : COMPARE(first->arrival, second->arrival);
}

static void sort_and_drop_copies(struct pairing *pairing)
{
    struct pairing_entry *entries = pairing->entries;
    size_t kept = 0;
    if (pairing->entry_count > 0)
        qsort(entries, pairing->entry_count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < pairing->entry_count; i++)
        if (kept == 0 || compare_launches(&entries[kept - 1], &entries[i]) != 0)
            entries[kept++] = entries[i];
    pairing->entry_count = kept;
}

static struct attempt attempt_at(const struct pairing *pairing, size_t first)
{
    const struct pairing_entry *entries = pairing->entries + first;
    struct attempt attempt = {.cell = entries->launch.cell, .unit = entries->unit, .first = first};
    size_t timeouts = 0;
    while (first + attempt.count < pairing->entry_count &&
           compare_attempts(entries, &entries[attempt.count]) == 0) {
        enum launch_status status = entries[attempt.count++].launch.status;
        attempt.failures += status != LAUNCH_OK;
        timeouts += status == LAUNCH_TIMEOUT;
    }
    bool whole = attempt.count == (size_t)pairing->unit_reps * pairing->campaign->arm_count;
    if (attempt.failures == 0)
        attempt.state = whole ? REP_DONE : REP_PARTIAL;
    else
        attempt.state = whole && timeouts == attempt.failures ? REP_TIMED_OUT : REP_FAILED;
    return attempt;
}

/* Attempts at one unit arrive oldest first. */
static void choose_attempt(struct pairing *pairing, struct attempt attempt)
{
    struct attempt *held =
        pairing->chosen_count ? &pairing->chosen[pairing->chosen_count - 1] : NULL;
    if (!held || held->cell != attempt.cell || held->unit != attempt.unit) {
        ARRAY_PUSH(pairing->chosen, pairing->chosen_count, pairing->chosen_capacity, attempt);
        return;
    }
    struct attempt loser = attempt;
    if (held->state != REP_DONE && attempt.state >= held->state) {
        loser = *held;
        *held = attempt;
    }
    pairing->tallies[loser.cell].passed_over += loser.count;
    pairing->tallies[loser.cell].passed_over_failures += loser.failures;
    pairing->tallies[loser.cell].passed_over_done += loser.state == REP_DONE ? loser.count : 0;
}

void pairing_settle(struct pairing *pairing)
{
    sort_and_drop_copies(pairing);
    memset(pairing->tallies, 0, pairing->campaign->cell_count * sizeof *pairing->tallies);
    pairing->chosen_count = 0;
    for (size_t first = 0; first < pairing->entry_count;) {
        struct attempt attempt = attempt_at(pairing, first);
        choose_attempt(pairing, attempt);
        first += attempt.count;
    }
    for (size_t i = 0; i < pairing->chosen_count; i++) {
        const struct attempt *attempt = &pairing->chosen[i];
        struct pairing_tally *tally = &pairing->tallies[attempt->cell];
        int reps = pairing->unit_reps;
        tally->done += attempt->state == REP_DONE ? reps : 0;
        tally->timed_out += attempt->state == REP_TIMED_OUT ? reps : 0;
        tally->failed += attempt->state == REP_FAILED ? reps : 0;
        tally->partial += attempt->state == REP_PARTIAL ? reps : 0;
        tally->extent = (attempt->unit + 1) * reps;
    }
}

static int compare_units(const void *first_attempt, const void *second_attempt)
{
    const struct attempt *first = first_attempt;
    const struct attempt *second = second_attempt;
    return first->cell != second->cell ? COMPARE(first->cell, second->cell)
                                       : COMPARE(first->unit, second->unit);
}

static const struct attempt *find_attempt(const struct pairing *pairing, size_t cell, int rep)
{
    struct attempt key = {.cell = cell, .unit = rep / pairing->unit_reps};
    if (pairing->chosen_count == 0)
        return NULL;
    return bsearch(&key, pairing->chosen, pairing->chosen_count, sizeof key, compare_units);
}

enum rep_state pairing_state(const struct pairing *pairing, size_t cell, int rep)
{
    const struct attempt *attempt = find_attempt(pairing, cell, rep);
    return attempt ? attempt->state : REP_MISSING;
}

const struct pairing_launch *pairing_find(const struct pairing *pairing, size_t cell, int rep,
                                          size_t arm)
{
    const struct attempt *attempt = find_attempt(pairing, cell, rep);
    for (size_t i = 0; attempt && i < attempt->count; i++) {
        const struct pairing_launch *launch = &pairing->entries[attempt->first + i].launch;
        if (launch->rep == rep && launch->arm == arm)
            return launch;
    }
    return NULL;
}

struct pairing_tally pairing_tally(const struct pairing *pairing, size_t cell)
{
    return pairing->tallies[cell];
}

static bool add_record(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct pairing *pairing = context;
    const struct campaign *campaign = pairing->campaign;
    struct pairing_launch launch = {
        .cell = (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells),
        .arm = (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms),
        .rep = record->rep,
        .status = record->status,
        .allocation = record->allocation,
    };
    pairing_add(pairing, launch);
    return true;
}

struct pairing *pairing_read(const struct run_folder *folder, const struct campaign_cell *cell,
                             struct error *error)
{
    struct pairing *pairing = pairing_create(folder->campaign);
    struct record_visitor visitor = {.record = add_record, .context = pairing};
    if (!run_folder_visit_records(folder, cell, visitor, error)) {
        pairing_destroy(pairing);
        return NULL;
    }
    pairing_settle(pairing);
    return pairing;
}
