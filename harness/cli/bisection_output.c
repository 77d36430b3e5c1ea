#include "harness/cli/bisection.h"

#include "collator/render/render.h"
#include "collator/table/escape.h"
#include "harness/bisect/commits.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"

enum {
    MOST_LISTED = 64 /* candidates in the text; the JSON has all */
};

static void put_reason(struct buffer *text, const struct bisection *bisection)
{
    const struct bisect_result *result = &bisection->result;
    const char *metric = bisection->metric;
    switch (result->end) {
    case SEARCH_UNCHANGED:
        buffer_printf(text,
                      "No culprit: the ends have the same %s, within %g%%.\n"
                      "To look for a smaller change, lower --margin.\n",
                      metric, 100 * bisection->margin);
        return;
    case SEARCH_SPREAD:
        buffer_printf(text, "No single culprit: the change in %s is spread over several commits.\n",
                      metric);
        break;
    case SEARCH_SKIPPED:
        buffer_printf(text, "No single culprit: %s changed among commits that were skipped.\n",
                      metric);
        break;
    default:
        buffer_printf(text,
                      "No culprit: noise hides %s.\n"
                      "Allow more reps, lengthen the launches, or see 'evenarm doctor'.\n",
                      result->ends.verdict == VERDICT_UNRESOLVED ? "whether the ends differ"
                                                                 : "which commit made the change");
    }
    buffer_printf(text, "%zu candidate%s, oldest first:\n", result->candidates.count,
                  text_plural(result->candidates.count));
}

static bool put_candidates(struct buffer *text, const struct bisection *bisection,
                           struct error *error)
{
    struct text_list candidates = bisection->result.candidates;
    for (size_t i = 0; i < candidates.count && i < MOST_LISTED; i++) {
        struct commit_description description;
        if (!commit_describe(candidates.items[i], bisection->runs.arena, &description, error))
            return false;
        buffer_printf(text, "%.*s ", COMMIT_NAME_LENGTH, candidates.items[i]);
        escape_put(text, description.subject);
        buffer_putc(text, '\n');
    }
    if (candidates.count > MOST_LISTED)
        buffer_printf(text, "and %zu more, which --json lists\n", candidates.count - MOST_LISTED);
    return true;
}

static void put_culprit(struct buffer *text, const struct bisection *bisection,
                        struct commit_description description)
{
    const struct bisect_result *result = &bisection->result;
    buffer_printf(text, "%s changed in commit %s\nAuthor: ", bisection->metric,
                  result->direct.commit);
    escape_put(text, description.author);
    buffer_puts(text, "\nSubject: ");
    escape_put(text, description.subject);
    buffer_putc(text, '\n');
    if (result->ends.ratio > 0)
        buffer_printf(text, "The whole range changed it by %s.\n",
                      figure_times(result->ends.ratio).text);
}

static json_t *change_to_json(const struct commit_change *change)
{
    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o}", "baseline", change->base, "commit",
                     change->commit, "verdict", verdict_name(change->verdict), "ratio",
                     json_real_or_null(change->ratio), "low", json_real_or_null(change->low),
                     "high", json_real_or_null(change->high));
}

static bool write_json(const struct bisection *bisection, struct commit_description description,
                       const struct report *report, const char *path, struct error *error)
{
    static const char *const outcomes[] = {[SEARCH_FOUND] = "found",
                                           [SEARCH_UNCHANGED] = "unchanged",
                                           [SEARCH_NOISE] = "noise",
                                           [SEARCH_SPREAD] = "spread",
                                           [SEARCH_SKIPPED] = "skipped"};
    const struct bisect_result *result = &bisection->result;
    bool found = result->end == SEARCH_FOUND;
    json_t *candidates = json_array();
    for (size_t i = 0; i < result->candidates.count; i++)
        json_array_append_new(candidates, json_string(result->candidates.items[i]));
    json_t *skipped = json_array();
    for (size_t i = 0; i < bisection->inspected_count; i++) {
        const struct inspected_commit *commit = &bisection->inspected[i];
        if (commit->cause)
            json_array_append_new(skipped, json_pack("{s:s, s:o}", "commit", commit->commit,
                                                     "cause", json_text_or_null(commit->cause)));
    }
    json_auto_t *document = json_pack(
        "{s:s, s:s, s:s, s:s?, s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o}", "schema", BISECT_SCHEMA,
        "metric", bisection->metric, "outcome", outcomes[result->end], "culprit",
        found ? result->direct.commit : NULL, "author", json_text_or_null(description.author),
        "subject", json_text_or_null(description.subject), "candidates", candidates, "skipped",
        skipped, "builds", (json_int_t)bisection->inspected_count, "ends",
        change_to_json(&result->ends), "parent",
        found ? change_to_json(&result->direct) : json_null(), "verdict", report_verdict(report));
    return json_write_output(path, document, error);
}

static bool conclude(const struct bisection *bisection, struct buffer *text,
                     struct commit_description *description, struct error *error)
{
    const struct bisect_result *result = &bisection->result;
    bool found = result->end == SEARCH_FOUND;
    if (found) {
        if (!commit_describe(result->direct.commit, bisection->runs.arena, description, error))
            return false;
        put_culprit(text, bisection, *description);
    } else {
        put_reason(text, bisection);
        if (!put_candidates(text, bisection, error))
            return false;
    }
    size_t skipped = 0;
    for (size_t i = 0; i < bisection->inspected_count; i++)
        skipped += bisection->inspected[i].cause != NULL;
    buffer_printf(text, "The search took %zu builds", bisection->inspected_count);
    if (skipped)
        buffer_printf(text, ", and skipped %zu of those commits", skipped);
    buffer_printf(text, ". %s:\n", found ? "The commit against its parent" : "The ends");
    return true;
}

enum status bisection_output(const struct bisection *bisection, const char *database,
                             struct output_options output)
{
    const struct bisect_result *result = &bisection->result;
    bool found = result->end == SEARCH_FOUND;
    struct error error;
    SCOPED(buffer_release) struct buffer conclusion = {0};
    struct commit_description description = {0};
    if (!conclude(bisection, &conclusion, &description, &error))
        return output_error(&error);
    const struct commit_change *shown = found ? &result->direct : &result->ends;
    const char *commits[] = {shown->base, shown->commit};
    struct collate_options collate = {
        .folder = commit_runs_folder(&bisection->runs, (struct text_list){commits, 2}),
        .database = database};
    struct report *report = collate_folder(&collate, &error);
    if (!report)
        return output_error(&error);
    report->conclusion = buffer_text(&conclusion);
    enum status status = found ? STATUS_OK : STATUS_INCOMPLETE;
    if (output.json && !write_json(bisection, description, report, output.json, &error))
        status = status_worst(status, output_error(&error));
    output.is_silent = output_is_stdout(output.json);
    output.json = NULL;
    status = status_worst(status, output_report(report, &output));
    report_destroy(report);
    return status;
}
