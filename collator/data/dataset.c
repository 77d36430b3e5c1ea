#include "collator/data/dataset.h"

#include "schemas/util/alloc.h"
#include "schemas/util/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dataset_destroy(struct dataset *data)
{
    if (!data)
        return;
    free(data->arms);
    free(data->cells);
    free(data->metrics);
    free(data->allocations);
    string_map_release(&data->metric_names);
    string_map_release(&data->texts);
    arena_release(&data->arena);
    free(data);
}

const char *dataset_intern(struct dataset *data, const char *text)
{
    if (!text)
        return NULL;
    size_t index = string_map_add(&data->texts, text);
    return data->texts.texts[index];
}

static uint64_t hash_name(const char *name)
{
    return bytes_hash(name, strlen(name));
}

/* `metrics` holds the hash of each metric's name. */
static uint64_t hash_launch(const struct dataset *data, const struct dataset_launch *launch,
                            const uint64_t *metrics)
{
    uint64_t place = random_mix(hash_name(data->cells[launch->cell].name) + (uint64_t)launch->rep);
    place = random_mix(place ^ hash_name(data->arms[launch->arm].name));
    uint64_t sum = 0;
    /* Through the union, `integer` also gives the bits of a real. */
    for (size_t i = 0; i < launch->value_count; i++)
        sum += random_mix(random_mix(place ^ metrics[launch->values[i].metric]) ^
                          (uint64_t)launch->values[i].integer);
    return sum;
}

/* A sum, so that the order in which metrics were numbered does not matter. */
struct dataset_checksum dataset_checksum(const struct dataset *data)
{
    SCOPED_FREE uint64_t *metrics = xcalloc(data->metric_count + 1, sizeof *metrics);
    for (size_t i = 0; i < data->metric_count; i++)
        metrics[i] = hash_name(data->metrics[i].name);
    uint64_t sum = 0;
    for (size_t i = 0; i < data->cell_count; i++) {
        const struct dataset_cell *cell = &data->cells[i];
        for (size_t rep = 0; rep < cell->rep_count; rep++)
            for (size_t arm = 0; cell->reps[rep].counted && arm < data->arm_count; arm++)
                if (cell->reps[rep].launches[arm])
                    sum += hash_launch(data, cell->reps[rep].launches[arm], metrics);
    }
    struct dataset_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, sum);
    return checksum;
}

size_t dataset_find_arm(const struct dataset *data, const char *name)
{
    for (size_t i = 0; i < data->arm_count; i++)
        if (strcmp(data->arms[i].name, name) == 0)
            return i;
    return DATASET_NONE;
}

size_t dataset_find_cell(const struct dataset *data, const char *name)
{
    for (size_t i = 0; i < data->cell_count; i++)
        if (strcmp(data->cells[i].name, name) == 0)
            return i;
    return DATASET_NONE;
}

size_t dataset_find_metric(const struct dataset *data, const char *name)
{
    return string_map_find(&data->metric_names, name);
}

const char *dataset_find_setting(const struct dataset_setting *settings, size_t count,
                                 const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(settings[i].name, name) == 0)
            return settings[i].text;
    return NULL;
}

const struct dataset_launch *dataset_first_launch(const struct dataset_cell *cell, size_t arm)
{
    for (size_t i = 0; i < cell->rep_count; i++)
        if (cell->reps[i].counted && cell->reps[i].launches[arm])
            return cell->reps[i].launches[arm];
    return NULL;
}

size_t dataset_series_values(const struct dataset_cell *cell, size_t arm, size_t metric,
                             struct value *values)
{
    size_t count = 0;
    for (size_t i = 0; i < cell->rep_count; i++)
        if (cell->reps[i].counted)
            count += dataset_launch_value(cell->reps[i].launches[arm], metric, &values[count]);
    return count;
}

size_t dataset_series_reals(const struct dataset_cell *cell, size_t arm, size_t metric,
                            double *values)
{
    size_t count = 0;
    struct value value;
    for (size_t i = 0; i < cell->rep_count; i++)
        if (cell->reps[i].counted &&
            dataset_launch_value(cell->reps[i].launches[arm], metric, &value))
            values[count++] = value_to_double(value);
    return count;
}

bool dataset_launch_value(const struct dataset_launch *launch, size_t metric, struct value *value)
{
    size_t low = 0;
    size_t high = launch ? launch->value_count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct dataset_value *found = &launch->values[middle];
        if (found->metric == metric) {
            *value = found->is_integer ? value_integer(found->integer) : value_real(found->real);
            return true;
        }
        if (found->metric < metric)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

void dataset_launch_metrics(const struct dataset *data, const struct dataset_launch *launch,
                            struct metric *metrics)
{
    for (size_t i = 0; i < launch->value_count; i++) {
        const struct dataset_value *value = &launch->values[i];
        const char *name = data->metrics[value->metric].name;
        metrics[i] = value->is_integer ? metric_integer(name, value->integer, REDUCTION_UNKNOWN)
                                       : metric_real(name, value->real, REDUCTION_UNKNOWN);
    }
}
