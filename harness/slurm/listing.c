#include "harness/slurm/client.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool parse_line(char *line, struct listed_job *job)
{
    const char *id = strsep(&line, "|");
    const char *state = strsep(&line, "|");
    const char *reason = strsep(&line, "|");
    if (!line || !isdigit((unsigned char)*id))
        return false;
    *job = (struct listed_job){strtoll(id, NULL, 10), job_state_parse(state), reason, line};
    /* An unknown state, as from a later Slurm, counts as still queued. */
    if (job->state.phase == JOB_UNKNOWN)
        job->state = (struct job_state){JOB_WAITING, "queued"};
    return true;
}

static int by_name_then_newest(const void *first, const void *second)
{
    const struct listed_job *a = first;
    const struct listed_job *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->id < b->id) - (a->id > b->id);
}

void job_listing_parse(const char *text, struct arena *arena, struct job_listing *listing)
{
    size_t lines = 1;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    char *rest = arena_strdup(arena, text);
    *listing = (struct job_listing){.jobs = arena_alloc(arena, lines, sizeof *listing->jobs)};
    while (rest) {
        struct listed_job *job = &listing->jobs[listing->count];
        if (parse_line(strsep(&rest, "\n"), job)) {
            listing->count++;
            listing->active_count += job_state_active(job->state);
        }
    }
    qsort(listing->jobs, listing->count, sizeof *listing->jobs, by_name_then_newest);
}

const struct listed_job *job_listing_find(const struct job_listing *listing, const char *name)
{
    size_t low = 0;
    size_t high = listing->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(listing->jobs[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < listing->count && !strcmp(listing->jobs[low].name, name) ? &listing->jobs[low]
                                                                          : NULL;
}
