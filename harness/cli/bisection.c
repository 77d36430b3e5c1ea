#include "harness/cli/bisection.h"

#include "collator/render/compose.h"
#include "harness/bisect/commits.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <string.h>

static bool inspect(void *context, const char *commit, const char **program, struct error *error)
{
    struct bisection *bisection = context;
    for (size_t i = 0; i < bisection->inspected_count; i++) {
        *program = bisection->inspected[i].program;
        if (strcmp(bisection->inspected[i].commit, commit) == 0)
            return true;
    }
    fprintf(stderr, "building %.*s\n", COMMIT_NAME_LENGTH, commit);
    struct inspected_commit inspected = {.commit = commit};
    if (!commit_runs_inspect(&bisection->runs, commit, bisection->metric, &inspected.program,
                             error)) {
        if (bisection->runs.interrupted || !bisection->began)
            return false;
        inspected.program = NULL;
        inspected.cause =
            arena_strndup(bisection->runs.arena, error->message, strcspn(error->message, "\n"));
        fprintf(stderr, "skipping %.*s: %s\n", COMMIT_NAME_LENGTH, commit, inspected.cause);
    }
    ARRAY_PUSH(bisection->inspected, bisection->inspected_count, bisection->inspected_capacity,
               inspected);
    *program = inspected.program;
    return true;
}

static bool compare(void *context, struct commit_change *change, struct error *error)
{
    struct bisection *bisection = context;
    const char *commits[] = {change->base, change->commit};
    fprintf(stderr, "comparing %.*s with %.*s\n", COMMIT_NAME_LENGTH, change->commit,
            COMMIT_NAME_LENGTH, change->base);
    struct report *report =
        commit_runs_measure(&bisection->runs, (struct text_list){commits, 2}, 0, error);
    if (!report)
        return false;
    const struct comparison *comparison = &report->comparisons->items[0];
    change->verdict = comparison->verdict;
    change->direction = comparison->p < COMPARE_ALPHA ? comparison->direction : 0;
    change->ratio = comparison->ratio;
    change->low = comparison->low;
    change->high = comparison->high;
    SCOPED(buffer_release) struct buffer sentence = {0};
    sentence_put_comparison(&sentence, report->data, report->comparisons, comparison);
    fprintf(stderr, "  %s\n", buffer_text(&sentence));
    report_destroy(report);
    return true;
}

/* Reads the blocks of a complete run of three arms. Returns how many hold the metric. */
static size_t read_blocks(const struct dataset *data, const char *name, struct split_block *blocks)
{
    const struct dataset_cell *cell = &data->cells[0];
    size_t metric = dataset_find_metric(data, name);
    size_t count = 0;
    for (size_t first = 0; first + 1 < cell->rep_count; first += 2) {
        bool is_whole = true;
        for (size_t i = 0; is_whole && i < 6; i++) {
            struct value value;
            is_whole =
                dataset_launch_value(cell->reps[first + i % 2].launches[i / 2], metric, &value);
            blocks[count].values[i / 2][i % 2] = is_whole ? value_to_double(value) : 0;
        }
        count += is_whole;
    }
    return count;
}

/* A step ends at its first decision, so a resumed search finds the reps that gave it. */
static enum split_side decide(const struct dataset *data, const char *metric,
                              struct split_question question, bool is_last)
{
    SCOPED_FREE struct split_block *blocks = xcalloc(data->cells[0].rep_count / 2, sizeof *blocks);
    size_t count = read_blocks(data, metric, blocks);
    return count ? split_decide(blocks, count, question, is_last) : SPLIT_UNDECIDED;
}

/* The reps that an earlier bisection planned in this folder, or else the fewest that can decide. */
static int first_reps(const char *path)
{
    struct error absent;
    struct run_folder *folder = run_folder_open(path, &absent);
    int reps = folder ? folder->campaign->reps : 2 * SPLIT_EXACT_BLOCKS;
    run_folder_destroy(folder);
    return reps;
}

static bool split_at(void *context, const char *const commits[3], struct split_question question,
                     enum split_side *split, struct error *error)
{
    static const char *const answers[] = {
        [SPLIT_UNDECIDED] = "noise hides the side of the change",
        [SPLIT_BEFORE] = "it has the change",
        [SPLIT_AFTER] = "the change comes later",
        [SPLIT_BOTH] = "it has a part of the change",
    };
    struct bisection *bisection = context;
    struct text_list list = {(const char *[]){commits[0], commits[1], commits[2]}, 3};
    fprintf(stderr, "measuring %.*s between %.*s and %.*s\n", COMMIT_NAME_LENGTH, commits[1],
            COMMIT_NAME_LENGTH, commits[0], COMMIT_NAME_LENGTH, commits[2]);
    double began = clock_seconds();
    for (int reps = first_reps(commit_runs_folder(&bisection->runs, list));;) {
        struct report *report = commit_runs_measure(&bisection->runs, list, reps, error);
        if (!report)
            return false;
        bool is_last =
            reps >= bisection->max_reps ||
            (bisection->max_seconds > 0 && clock_seconds() - began > bisection->max_seconds);
        *split = decide(report->data, bisection->metric, question, is_last);
        report_destroy(report);
        if (*split != SPLIT_UNDECIDED || is_last) {
            fprintf(stderr, "  %s (%d reps)\n", answers[*split], reps);
            return true;
        }
        reps = 2 * (int)split_next_count((size_t)reps / 2, (size_t)bisection->max_reps / 2);
    }
}

static bool find_branch(void *context, const char *parent, const char *commit, size_t index,
                        struct text_list *path, struct error *error)
{
    const struct bisection *bisection = context;
    return commits_of_branch(parent, commit, index, bisection->runs.arena, path, error);
}

bool bisection_run(struct bisection *bisection, struct text_list path, struct error *error)
{
    const char *ends[] = {path.items[0], path.items[path.count - 1]};
    for (size_t i = 0; i < 2; i++) {
        const char *program = NULL;
        if (inspect(bisection, ends[i], &program, error))
            continue;
        if (bisection->runs.interrupted)
            return false;
        error->status = error->status == STATUS_FAILED ? STATUS_INCOMPLETE : error->status;
        return error_prefix(error, "the %s end, %.*s, cannot be measured", i ? "bad" : "good",
                            COMMIT_NAME_LENGTH, ends[i]);
    }
    bisection->began = true;
    const struct search_source source = {inspect, compare, split_at, find_branch, bisection};
    return search_commits(&source, path, bisection->runs.arena, &bisection->result, error);
}
