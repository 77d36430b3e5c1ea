#include "schemas/run/evidence.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* What one allocation did in one cell. */
struct stay {
    size_t cell;
    size_t allocation; /* in `allocations` */
    int records;
    int extent;            /* one more than its last rep */
    struct cell_stop stop; /* STOP_UNKNOWN if none was recorded */
    double began;          /* its first launch and the end of its last; only under `max_time` */
    double ended;
};

struct known_allocation {
    bool has_file;
    bool finished;
    double started;
};

struct cell_evidence {
    const struct stay *latest;
    const struct stay *timed_out; /* the latest that `max_time` ended */
    int most_reps;                /* that any stop counted */
    bool edited;
};

struct evidence {
    const struct run_folder *folder;
    const struct campaign *campaign;
    struct pairing *pairing;
    struct string_map allocation_ids;
    struct known_allocation *allocations; /* numbered as `allocation_ids` */
    size_t allocation_capacity;
    struct string_map stay_keys;
    struct stay *stays; /* numbered as `stay_keys` */
    size_t stay_capacity;
    struct cell_evidence *cells;
    struct text_list losses;
    struct arena arena;
};

struct evidence *evidence_create(const struct run_folder *folder, const struct campaign *campaign)
{
    struct evidence *evidence = xcalloc(1, sizeof *evidence);
    evidence->folder = folder;
    evidence->campaign = campaign;
    evidence->pairing = pairing_create(campaign);
    evidence->cells = arena_alloc(&evidence->arena, campaign->cell_count, sizeof *evidence->cells);
    return evidence;
}

void evidence_destroy(struct evidence *evidence)
{
    if (!evidence)
        return;
    pairing_destroy(evidence->pairing);
    string_map_release(&evidence->allocation_ids);
    string_map_release(&evidence->stay_keys);
    free(evidence->allocations);
    free(evidence->stays);
    arena_release(&evidence->arena);
    free(evidence);
}

static size_t find_allocation(struct evidence *evidence, const char *id)
{
    size_t known = evidence->allocation_ids.count;
    size_t index = string_map_add(&evidence->allocation_ids, id);
    if (index == known)
        ARRAY_PUSH(evidence->allocations, known, evidence->allocation_capacity,
                   (struct known_allocation){0});
    return index;
}

static struct stay *find_stay(struct evidence *evidence, size_t cell, size_t allocation)
{
    char key[48];
    snprintf(key, sizeof key, "%zu %zu", cell, allocation);
    size_t known = evidence->stay_keys.count;
    size_t index = string_map_add(&evidence->stay_keys, key);
    struct stay fresh = {.cell = cell, .allocation = allocation, .began = NAN, .ended = NAN};
    if (index == known)
        ARRAY_PUSH(evidence->stays, known, evidence->stay_capacity, fresh);
    return &evidence->stays[index];
}

/* Seconds since 1970, or NaN. */
static double timestamp_seconds(const char *text)
{
    struct tm parts = {0};
    const char *fraction = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) : NULL;
    return fraction ? (double)timegm(&parts) + strtod(fraction, NULL) : NAN;
}

void evidence_add_record(struct evidence *evidence, const struct stored_record *stored, int64_t tag)
{
    const struct record *record = &stored->record;
    pairing_add(evidence->pairing,
                (struct pairing_launch){stored->cell, stored->arm, record->rep, record->status,
                                        record->allocation, tag});
    evidence->cells[stored->cell].edited |= stored->edited;
    struct stay *stay =
        find_stay(evidence, stored->cell, find_allocation(evidence, record->allocation));
    stay->records++;
    if (record->rep >= stay->extent)
        stay->extent = record->rep + 1;
    if (evidence->folder->campaign->max_seconds <= 0)
        return;
    const struct metric *wall = metrics_find(&record->metrics, "wall_seconds");
    double started = timestamp_seconds(record->started);
    stay->began = fmin(stay->began, started);
    stay->ended = fmax(stay->ended, started + (wall ? wall->real : 0));
}

void evidence_add_allocation(struct evidence *evidence, const struct allocation *allocation)
{
    const struct campaign *campaign = evidence->campaign;
    size_t index = find_allocation(evidence, allocation->id);
    evidence->allocations[index] = (struct known_allocation){
        true, allocation->finished != NULL, timestamp_seconds(allocation->started)};
    for (size_t i = 0; i < allocation->stop_count; i++) {
        struct cell_stop stop = allocation->stops[i];
        const struct campaign_cell *cell = campaign_find_cell(campaign, stop.cell);
        if (!cell)
            continue;
        stop.cell = cell->name;
        find_stay(evidence, (size_t)(cell - campaign->cells), index)->stop = stop;
    }
}

static const char *id_of(const struct evidence *evidence, const struct stay *stay)
{
    return evidence->allocation_ids.texts[stay->allocation];
}

/* evenarm 0.1.0 recorded no stops. Its times show that `max_time` ended a cell, if the allocation
 * came to its end and the limit had passed when the cell's last launch did. */
static void infer_stop(const struct evidence *evidence, struct stay *stay)
{
    const double writing_seconds = 0.01; /* between a launch's end and the look at the clock */
    const struct known_allocation *allocation = &evidence->allocations[stay->allocation];
    double limit = evidence->folder->campaign->max_seconds;
    if (limit <= 0 || !allocation->finished ||
        !run_folder_predates_checksums(evidence->folder, id_of(evidence, stay)))
        return;
    double began = allocation->started;
    for (size_t i = 0; i < evidence->stay_keys.count; i++) {
        const struct stay *other = &evidence->stays[i];
        if (other->allocation == stay->allocation && other->cell < stay->cell)
            began = fmax(began, other->ended);
    }
    if (stay->ended + writing_seconds - began > limit)
        stay->stop = (struct cell_stop){.reason = STOP_MAX_TIME,
                                        .reps = stay->extent,
                                        .launches = stay->records,
                                        .max_seconds = limit};
}

static void keep_latest(const struct evidence *evidence, const struct stay **kept,
                        const struct stay *stay)
{
    if (!*kept || strcmp(id_of(evidence, stay), id_of(evidence, *kept)) > 0)
        *kept = stay;
}

static void list_losses(struct evidence *evidence)
{
    struct arena *arena = &evidence->arena;
    struct text_list *losses = &evidence->losses;
    losses->items = arena_alloc(
        arena, evidence->stay_keys.count + evidence->allocation_ids.count + 1, sizeof(char *));
    for (size_t i = 0; i < evidence->stay_keys.count; i++) {
        const struct stay *stay = &evidence->stays[i];
        if (stay->records < stay->stop.launches)
            losses->items[losses->count++] = arena_printf(
                arena, "cell %s: %d of the %d records of allocation %s are gone or damaged",
                evidence->campaign->cells[stay->cell].name, stay->stop.launches - stay->records,
                stay->stop.launches, id_of(evidence, stay));
    }
    for (size_t i = 0; i < evidence->allocation_ids.count; i++)
        if (!evidence->allocations[i].has_file)
            losses->items[losses->count++] =
                arena_printf(arena,
                             "allocations/%s.json is gone or damaged, and with it any warning "
                             "about the machine",
                             evidence->allocation_ids.texts[i]);
}

void evidence_settle(struct evidence *evidence)
{
    pairing_settle(evidence->pairing);
    for (size_t i = 0; i < evidence->stay_keys.count; i++) {
        struct stay *stay = &evidence->stays[i];
        struct cell_evidence *cell = &evidence->cells[stay->cell];
        infer_stop(evidence, stay);
        keep_latest(evidence, &cell->latest, stay);
        if (stay->stop.reason == STOP_MAX_TIME)
            keep_latest(evidence, &cell->timed_out, stay);
        if (stay->stop.reps > cell->most_reps)
            cell->most_reps = stay->stop.reps;
    }
    list_losses(evidence);
}

struct evidence *evidence_read(const struct run_folder *folder, const struct campaign *campaign,
                               const struct campaign_cell *cell, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct text_list records;
    struct text_list allocations;
    struct error ignored;
    if (!run_folder_list_cell_records(folder, cell, &arena, &records, error) ||
        !run_folder_list_allocations(folder, &arena, &allocations, error))
        return NULL;
    struct evidence *evidence = evidence_create(folder, campaign);
    for (size_t i = 0; i < records.count; i++) {
        SCOPED(arena_release) struct arena own = {0};
        struct stored_record stored;
        if (run_folder_read_record(folder, records.items[i], &own, &stored, &ignored))
            evidence_add_record(evidence, &stored, 0);
    }
    for (size_t i = 0; i < allocations.count; i++) {
        struct allocation allocation;
        json_auto_t *document =
            run_folder_read_allocation(folder, allocations.items[i], &arena, &allocation, &ignored);
        if (document)
            evidence_add_allocation(evidence, &allocation);
    }
    evidence_settle(evidence);
    return evidence;
}

const struct pairing *evidence_pairing(const struct evidence *evidence)
{
    return evidence->pairing;
}

struct text_list evidence_losses(const struct evidence *evidence)
{
    return evidence->losses;
}

int evidence_reps_reached(const struct evidence *evidence, size_t cell)
{
    int extent = pairing_tally(evidence->pairing, cell).extent;
    int counted = evidence->cells[cell].most_reps;
    return extent > counted ? extent : counted;
}

/* Why the cell needs no more reps, or STOP_UNKNOWN if it does. */
static enum stop_reason find_end(const struct evidence *evidence, size_t cell,
                                 struct settled settled)
{
    const struct campaign *campaign = evidence->campaign;
    const struct cell_evidence *known = &evidence->cells[cell];
    struct pairing_tally tally = pairing_tally(evidence->pairing, cell);
    if (tally.done >= campaign->reps)
        return campaign->auto_reps ? STOP_MAX_REPS : STOP_REPS;
    if (!campaign->auto_reps || tally.done == 0)
        return STOP_UNKNOWN;
    /* An early stop is valid only on all the reps that were measured, in their order. */
    if (tally.done < evidence_reps_reached(evidence, cell))
        return STOP_UNKNOWN;
    if (settled.everything)
        return STOP_DECIDED;
    /* A gate that is added after the cell stopped is judged on the reps that there are. */
    bool stopped = known->latest->stop.reason == STOP_DECIDED ||
                   run_folder_predates_checksums(evidence->folder, id_of(evidence, known->latest));
    if (stopped && settled.verdicts)
        return STOP_DECIDED;
    if (!known->timed_out || known->timed_out->stop.reps != tally.done)
        return STOP_UNKNOWN;
    bool raised =
        campaign->max_seconds <= 0 || campaign->max_seconds > known->timed_out->stop.max_seconds;
    return raised ? STOP_UNKNOWN : STOP_MAX_TIME;
}

struct cell_progress evidence_progress(const struct evidence *evidence, size_t cell,
                                       struct settled settled)
{
    const struct cell_evidence *known = &evidence->cells[cell];
    int done = pairing_tally(evidence->pairing, cell).done;
    enum stop_reason end = find_end(evidence, cell, settled);
    if (end != STOP_UNKNOWN)
        return (struct cell_progress){done, done, !known->edited, end};
    return (struct cell_progress){done, evidence->campaign->reps, false,
                                  known->latest ? known->latest->stop.reason : STOP_UNKNOWN};
}
