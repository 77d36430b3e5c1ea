/* Reads struct core_options from text. */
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

bool core_parse_checkpoints(const char *text, int *checkpoints)
{
    int64_t number = CORE_AUTO_CHECKPOINTS;
    bool ok = strcmp(text, "auto") == 0 || (number_parse_integer(text, &number) && number >= 0 &&
                                            number <= CORE_MAX_CHECKPOINTS);
    *checkpoints = (int)number;
    return ok;
}

static bool read_setting(struct core_options *options, const char *key, const char *value,
                         struct error *error)
{
    bool valid = true;
    if (strcmp(key, "threads") == 0)
        valid = read_count(value, CORE_MAX_THREADS, &options->threads);
    else if (strcmp(key, "partitions") == 0)
        valid = read_count(value, CORE_MAX_WORLD, &options->partitions);
    else if (strcmp(key, "layout") == 0)
        options->layout = value;
    else if (strcmp(key, "routing") == 0)
        options->routing = value;
    else if (strcmp(key, "method") == 0)
        options->method = value;
    else if (strcmp(key, "kernels") == 0)
        options->kernels = value;
    else if (strcmp(key, "memory_limit") == 0)
        valid = number_parse_bytes(value, &options->memory_limit);
    else if (strcmp(key, "checkpoints") == 0)
        valid = core_parse_checkpoints(value, &options->checkpoints);
    else if (strcmp(key, "prune") == 0)
        valid = read_switch(value, true, &options->no_prune);
    else if (strcmp(key, "check_symmetry") == 0)
        valid = read_switch(value, false, &options->check_symmetry);
    else if (strcmp(key, "dropped_norm") == 0)
        valid = read_switch(value, false, &options->track_dropped);
    else if (strcmp(key, "drop_small") == 0)
        valid = read_switch(value, false, &options->drop_small);
    else if (strcmp(key, "max_terms") == 0)
        valid = number_parse_integer(value, &options->max_terms) && options->max_terms > 0;
    else
        return error_set(
            error, STATUS_BAD_INPUT,
            "unknown setting \"%s\"; there are threads, partitions, layout, routing, method, "
            "kernels, checkpoints, memory_limit, max_terms, drop_small, prune, check_symmetry and "
            "dropped_norm",
            key);
    return valid ||
           error_set(error, STATUS_BAD_INPUT, "the setting %s cannot be \"%s\"", key, value);
}

bool core_options_parse(struct core_options *options, char *text, struct error *error)
{
    char *rest = NULL;
    for (char *item = strtok_r(text, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest)) {
        const char *key = strsep(&item, "=");
        if (!read_setting(options, key, item ? item : "", error))
            return false;
    }
    return true;
}
