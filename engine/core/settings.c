#include "engine/core/core.h"

#include "schemas/util/number.h"

#include <string.h>

static bool read_count(const char *value, int64_t most, uint32_t *count)
{
    int64_t number = 0;
    bool ok = number_parse_integer(value, &number) && number >= 1 && number <= most;
    *count = (uint32_t)number;
    return ok;
}

static bool read_switch(const char *value, bool inverted, bool *state)
{
    *state = (strcmp(value, "1") == 0) != inverted;
    return strcmp(value, "0") == 0 || strcmp(value, "1") == 0;
}

static bool read_setting(const char *key, const char *value, struct core_options *options,
                         struct error *error)
{
    bool ok = true;
    if (strcmp(key, "threads") == 0)
        ok = read_count(value, CORE_MAX_THREADS, &options->threads);
    else if (strcmp(key, "partitions") == 0)
        ok = read_count(value, CORE_MAX_WORLD, &options->partitions);
    else if (strcmp(key, "layout") == 0)
        options->layout = value;
    else if (strcmp(key, "routing") == 0)
        options->routing = value;
    else if (strcmp(key, "memory_limit") == 0)
        ok = number_parse_bytes(value, &options->memory_limit);
    else if (strcmp(key, "prune") == 0)
        ok = read_switch(value, true, &options->no_prune);
    else if (strcmp(key, "check_symmetry") == 0)
        ok = read_switch(value, false, &options->check_symmetry);
    else if (strcmp(key, "dropped_norm") == 0)
        ok = read_switch(value, false, &options->track_dropped);
    else
        return error_set(error, STATUS_BAD_INPUT,
                         "unknown setting \"%s\"; there are threads, partitions, layout, routing, "
                         "memory_limit, prune, check_symmetry and dropped_norm",
                         key);
    return ok || error_set(error, STATUS_BAD_INPUT, "the setting %s cannot be \"%s\"", key, value);
}

bool settings_parse(char *text, struct core_options *options, struct error *error)
{
    char *rest = NULL;
    for (char *value = strtok_r(text, ", ", &rest); value; value = strtok_r(NULL, ", ", &rest)) {
        const char *key = strsep(&value, "=");
        if (!read_setting(key, value ? value : "", options, error))
            return false;
    }
    return true;
}
