/* Google Benchmark's JSON: one row for each repetition, mixed with rows that aggregate them and
 * rows that were skipped. Each row has its own time unit. */
#include "schemas/importers/reader.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"
#include "schemas/util/text.h"

#include <string.h>

static const struct {
    const char *name;
    double per_second;
} time_units[] = {{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};

/* Any other number in a row is a counter. */
static const char *const bookkeeping[] = {
    "family_index", "per_family_instance_index",
    "repetitions",  "repetition_index",
    "threads",      "iterations",
    "real_time",    "cpu_time",
    "wall_seconds", "cpu_seconds",
    NULL,
};

static const char *const aggregates[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};

struct gbench_row {
    const json_t *fields;
    const char *name;      /* of its benchmark */
    const char *aggregate; /* NULL for a repetition; "" if the row does not say which */
};

/* The benchmark that the rows of one name currently go to. A program may register a name twice. */
struct gbench_instance {
    size_t benchmark;
    const json_t *first_row;
    bool has_first_repetition;
};

struct gbench_instances {
    struct string_map names;
    struct gbench_instance *items; /* numbered as `names` */
};

static bool matches(const json_t *document)
{
    const json_t *rows = json_object_get(document, "benchmarks");
    return json_is_array(rows) && (json_object_get(document, "context") ||
                                   json_object_get(json_array_get(rows, 0), "real_time"));
}

/* Before rows had a "run_type", only the end of a name marked an aggregate. */
static void split_name(struct imported_file *file, struct gbench_row *row, bool is_aggregate)
{
    const char *mark = strrchr(row->name, '_');
    int index = mark ? text_index(aggregates, mark + 1) : -1;
    if (index < 0)
        return;
    const char *stem = arena_strndup(&file->arena, row->name, (size_t)(mark - row->name));
    if (is_aggregate || imported_file_find(file, stem)) {
        row->name = stem;
        row->aggregate = aggregates[index];
    }
}

static bool classify_row(struct imported_file *file, struct gbench_row *row, struct error *error)
{
    row->name = reader_text(row->fields, "name");
    if (!row->name)
        return error_set(error, STATUS_BAD_INPUT, "it has no \"name\"");
    const char *type = reader_text(row->fields, "run_type");
    bool fits_a_curve =
        json_object_get(row->fields, "big_o") || json_object_get(row->fields, "rms");
    bool is_aggregate = fits_a_curve || (type && strcmp(type, "aggregate") == 0);
    if (is_aggregate)
        row->aggregate = fits_a_curve ? "BigO" : "";
    if (!type || is_aggregate)
        split_name(file, row, is_aggregate);
    if (is_aggregate && reader_text(row->fields, "aggregate_name"))
        row->aggregate = reader_text(row->fields, "aggregate_name");
    if (reader_text(row->fields, "run_name"))
        row->name = reader_text(row->fields, "run_name");
    json_int_t threads = json_integer_value(json_object_get(row->fields, "threads"));
    if (threads > 1 && !strstr(row->name, "threads:"))
        row->name = arena_printf(&file->arena, "%s/threads:%lld", row->name, threads);
    return true;
}

/* False for an aggregate that is no typical value, such as a standard deviation. */
static bool role_of(const struct gbench_row *row, enum reader_role *role)
{
    if (!row->aggregate)
        *role = READER_SAMPLE;
    else if (strcmp(row->aggregate, "median") == 0)
        *role = READER_MEDIAN;
    else if (strcmp(row->aggregate, "mean") == 0 || !*row->aggregate)
        *role = READER_FALLBACK;
    else
        return false;
    return true;
}

/* Why the row holds no measurement, or NULL. */
static const char *skip_cause(const json_t *fields)
{
    const char *message = reader_text(fields, "error_message");
    message = message ? message : reader_text(fields, "skip_message");
    if (json_is_true(json_object_get(fields, "error_occurred")) ||
        json_is_true(json_object_get(fields, "skipped")))
        return message && *message ? message : "it was skipped";
    double time = 0;
    if (!imported_json_number(json_object_get(fields, "real_time"), &time) || time < 0)
        return "its real_time is not a finite, positive number";
    return NULL;
}

static bool read_unit(const json_t *fields, double *per_second, struct error *error)
{
    const char *unit = reader_text(fields, "time_unit");
    for (size_t i = 0; i < ARRAY_COUNT(time_units); i++) {
        if (strcmp(unit ? unit : "ns", time_units[i].name) == 0) {
            *per_second = time_units[i].per_second;
            return true;
        }
    }
    return error_set(error, STATUS_BAD_INPUT, "time_unit \"%s\" is not ns, us, ms or s", unit);
}

static bool read_values(json_t *fields, enum reader_role role, struct imported_file *file,
                        struct imported_benchmark *benchmark, struct error *error)
{
    double per_second = 1;
    double time = 0;
    if (!read_unit(fields, &per_second, error))
        return false;
    if (imported_json_number(json_object_get(fields, "real_time"), &time) &&
        !reader_add(file, benchmark, "wall_seconds", time / per_second, role, error))
        return false;
    if (imported_json_number(json_object_get(fields, "cpu_time"), &time) &&
        !reader_add(file, benchmark, "cpu_seconds", time / per_second, role, error))
        return false;

    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (fields, key, value)
        if (json_is_number(value) && text_index(bookkeeping, key) < 0 &&
            !reader_add(file, benchmark, key, json_number_value(value), role, error))
            return false;
    return true;
}

static bool rows_disagree(const json_t *first, const json_t *second, const char *key)
{
    const json_t *one = json_object_get(first, key);
    const json_t *other = json_object_get(second, key);
    return one && other && !json_equal(one, other);
}

static bool is_first_repetition(const struct gbench_row *row)
{
    const json_t *index = json_object_get(row->fields, "repetition_index");
    return !row->aggregate && json_is_number(index) && json_number_value(index) == 0;
}

static bool starts_another(const struct gbench_instance *instance, const struct gbench_row *row)
{
    if (rows_disagree(instance->first_row, row->fields, "family_index") ||
        rows_disagree(instance->first_row, row->fields, "per_family_instance_index") ||
        rows_disagree(instance->first_row, row->fields, "threads"))
        return true;
    if (row->aggregate)
        return false;
    if (json_object_get(row->fields, "repetition_index"))
        return is_first_repetition(row) && instance->has_first_repetition;
    return rows_disagree(instance->first_row, row->fields, "label");
}

static struct imported_benchmark *benchmark_of(const struct gbench_row *row,
                                               struct gbench_instances *instances,
                                               struct imported_file *file)
{
    struct gbench_instance *instance =
        &instances->items[string_map_add(&instances->names, row->name)];
    const char *label = reader_text(row->fields, "label");
    if (!instance->first_row || starts_another(instance, row)) {
        *instance = (struct gbench_instance){file->benchmark_count, row->fields, false};
        struct imported_benchmark *added = reader_new_benchmark(file, row->name);
        added->variant = label ? arena_printf(&file->arena, "label \"%s\"", label) : NULL;
    }
    instance->has_first_repetition |= is_first_repetition(row);
    struct imported_benchmark *benchmark = &file->benchmarks[instance->benchmark];
    /* A label that changes between repetitions reports a result, not what was measured. */
    if (rows_disagree(instance->first_row, row->fields, "label"))
        benchmark->variant = NULL;
    return benchmark;
}

static bool read_row(json_t *fields, struct gbench_instances *instances, struct imported_file *file,
                     struct error *error)
{
    struct gbench_row row = {.fields = fields};
    enum reader_role role = READER_SAMPLE;
    if (!classify_row(file, &row, error))
        return false;
    if (!role_of(&row, &role))
        return true;
    struct imported_benchmark *benchmark = benchmark_of(&row, instances, file);
    const char *cause = skip_cause(fields);
    if (!cause)
        return read_values(fields, role, file, benchmark, error);
    if (role != READER_SAMPLE && (benchmark->series_count > 0 || benchmark->cause))
        return true;
    if (json_is_true(json_object_get(fields, "skipped")))
        benchmark->skipped++;
    else
        benchmark->errors++;
    reader_keep(file, &benchmark->cause, cause);
    return true;
}

static bool read_document(const json_t *document, struct imported_file *file, struct error *error)
{
    const json_t *rows = json_object_get(document, "benchmarks");
    SCOPED_FREE struct gbench_instance *items = xcalloc(json_array_size(rows), sizeof *items);
    struct gbench_instances instances = {.items = items};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(rows); i++)
        ok = read_row(json_array_get(rows, i), &instances, file, error) ||
             error_prefix(error, "benchmarks[%zu]", i);
    string_map_release(&instances.names);
    const json_t *context = json_object_get(document, "context");
    reader_keep(file, &file->started, reader_text(context, "date"));
    reader_keep(file, &file->host, reader_text(context, "host_name"));
    return ok;
}

static enum imported_answer pick_median(const struct imported_file *file,
                                        struct imported_query query, double *value,
                                        struct error *error)
{
    const struct imported_benchmark *benchmark = imported_file_find(file, query.benchmark);
    if (!benchmark)
        return reader_no_choice(query, 0, (struct text_list){file->names.texts, file->names.count},
                                error);
    if (benchmark->is_repeated)
        return reader_repeated_name(query, error);
    if (benchmark->cause) {
        error_format(error, STATUS_BAD_INPUT, "%s did not run: %s", benchmark->name,
                     benchmark->cause);
        return benchmark->series_count > 0 ? IMPORTED_BROKEN : IMPORTED_ABSENT;
    }
    const char *field = query.field ? query.field : "real_time";
    const char *metric = field;
    if (strcmp(field, "real_time") == 0)
        metric = "wall_seconds";
    else if (strcmp(field, "cpu_time") == 0)
        metric = "cpu_seconds";
    const struct imported_series *series = reader_find_series(benchmark, metric);
    if (!series) {
        error_format(error, STATUS_BAD_INPUT, "%s has no finite \"%s\"", benchmark->name, field);
        return IMPORTED_ABSENT;
    }
    *value = sort_median(series->values, series->count);
    return IMPORTED_FOUND;
}

static enum imported_answer pick(const json_t *document, const struct imported_file *read,
                                 struct imported_query query, double *value, struct error *error)
{
    if (read)
        return pick_median(read, query, value, error);
    struct imported_file *file =
        imported_file_create(document, &(struct imported_options){0}, error);
    if (!file)
        return IMPORTED_BROKEN;
    enum imported_answer answer = pick_median(file, query, value, error);
    imported_file_destroy(file);
    return answer;
}

const struct importer importer_google_benchmark = {
    .name = "google-benchmark",
    .matches = matches,
    .read = read_document,
    .pick = pick,
};
