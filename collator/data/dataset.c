#include "collator/data/dataset.h"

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
