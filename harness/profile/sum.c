/* Sums profiles over ranks, and says what a profile lacks. */
#include "harness/profile/profile.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <string.h>

/* Keeps a record well below the size that its readers accept. Further stacks lose their callers. */
#define MAX_STACKS 5000

/* A profile gets a warning if this share of its time is in one file's code without symbols. */
#define NOTABLE_UNNAMED_SHARE 0.25

static const char *keep(const char *text, struct arena *arena)
{
    return text ? arena_strdup(arena, text) : NULL;
}

static char *stack_key(const struct profile_stack *stack)
{
    return string_format("%s%s %s:%d", stack->callers ? stack->callers : "", stack->function,
                         stack->file ? stack->file : "", stack->line);
}

void stack_table_add(struct stack_table *table, struct profile_stack stack)
{
    size_t known = table->keys.count;
    SCOPED_FREE char *key = stack_key(&stack);
    if (known >= MAX_STACKS && string_map_find(&table->keys, key) == STRING_MAP_NONE) {
        stack.callers = "(other callers);";
        free(key);
        key = stack_key(&stack);
    }
    size_t index = string_map_add(&table->keys, key);
    if (index < known) {
        table->stacks[index].seconds += stack.seconds;
        return;
    }
    stack.function = keep(stack.function, table->arena);
    stack.object = keep(stack.object, table->arena);
    stack.callers = keep(stack.callers, table->arena);
    stack.file = keep(stack.file, table->arena);
    ARRAY_PUSH(table->stacks, known, table->capacity, stack);
}

void stack_table_finish(struct stack_table *table, struct launch_profile *profile)
{
    profile->stack_count = table->keys.count;
    profile->stacks = arena_alloc(table->arena, profile->stack_count, sizeof *profile->stacks);
    for (size_t i = 0; i < profile->stack_count; i++)
        profile->stacks[i] = table->stacks[i];
    free(table->stacks);
    string_map_release(&table->keys);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct profile_rank *left = first;
    const struct profile_rank *right = second;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

/* A rank that runs several MPI programs in turn has a reading of each, and they are summed. */
static void merge_ranks(const struct record *reports, size_t count, struct launch_profile *profile,
                        struct arena *arena)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += reports[i].profile.rank_count;
    struct profile_rank *ranks = arena_alloc(arena, total, sizeof *ranks);
    total = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < reports[i].profile.rank_count; j++)
            ranks[total++] = reports[i].profile.ranks[j];
    qsort(ranks, total, sizeof *ranks, compare_ranks);
    size_t kept = 0;
    for (size_t i = 0; i < total; i++) {
        if (kept && ranks[kept - 1].rank == ranks[i].rank) {
            ranks[kept - 1].compute_seconds += ranks[i].compute_seconds;
            ranks[kept - 1].mpi_seconds += ranks[i].mpi_seconds;
        } else {
            ranks[kept++] = ranks[i];
        }
    }
    profile->ranks = ranks;
    profile->rank_count = kept;
}

void profile_merge(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena)
{
    struct launch_profile profile = {.attempted = count > 0};
    for (size_t i = 0; i < count; i++) {
        profile.attempted &= reports[i].profile.attempted;
        profile.period_seconds = reports[i].profile.period_seconds;
        profile.gap = profile.gap ? profile.gap : reports[i].profile.gap;
    }
    struct stack_table table = {.arena = arena};
    for (size_t i = 0; !profile.gap && i < count; i++)
        for (size_t j = 0; j < reports[i].profile.stack_count; j++)
            stack_table_add(&table, reports[i].profile.stacks[j]);
    stack_table_finish(&table, &profile);
    merge_ranks(reports, count, &profile, arena);
    record->profile = profile;
}

/* The file that has a notable share of the time in code without symbols, or NULL. */
static const char *find_unnamed(const struct launch_profile *profile)
{
    SCOPED(string_map_release) struct string_map objects = {0};
    SCOPED_FREE double *seconds = xcalloc(profile->stack_count, sizeof *seconds);
    double total = 0;
    for (size_t i = 0; i < profile->stack_count; i++)
        total += profile->stacks[i].seconds;
    for (size_t i = 0; total >= 20 * profile->period_seconds && i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        if (!stack->object ||
            strncmp(stack->function, PROFILE_UNNAMED, strlen(PROFILE_UNNAMED)) != 0)
            continue;
        double *sum = &seconds[string_map_add(&objects, stack->object)];
        *sum += stack->seconds;
        if (*sum >= NOTABLE_UNNAMED_SHARE * total)
            return stack->object;
    }
    return NULL;
}

void profile_attach(const struct record *extra, struct record *record, struct arena *arena)
{
    struct launch_profile *profile = &record->profile;
    *profile = extra->profile;
    if (extra->status != LAUNCH_OK)
        *profile = (struct launch_profile){
            .gap = arena_printf(arena, "its extra launch did not succeed: %s%s%s", extra->cause,
                                extra->log ? "; see " : "", extra->log ? extra->log : "")};
    else if (!profile->attempted)
        *profile = (struct launch_profile){.gap = "a rank did not report its profile"};
    profile->attempted = true;
    struct words warnings = {.list = record->warnings, .arena = arena};
    if (profile->gap)
        words_add(&warnings, "arm \"%s\" has no profile: %s", record->arm, profile->gap);
    const char *unnamed = find_unnamed(profile);
    if (unnamed)
        words_add(&warnings,
                  "arm \"%s\" spends much of its time in code of %s that has no symbols; build it "
                  "with -g and do not strip it, or install its debugging symbols",
                  record->arm, unnamed);
    if (extra->status == LAUNCH_OK && profile->rank_count < record->per_rank_count &&
        record->per_rank_count > 1) {
        profile->rank_count = 0;
        words_add(&warnings,
                  "the time of arm \"%s\" in MPI is unknown; every rank must link MPI as a shared "
                  "library, and call MPI_Finalize",
                  record->arm);
    }
    record->warnings = warnings.list;
}
