/* Reads struct core_options from text. */
#include "engine/core/core.h"

#include "schemas/util/number.h"
#include "schemas/util/text.h"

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

bool core_options_set(struct core_options *options, enum core_setting setting, const char *value)
{
    switch (setting) {
    case CORE_SET_THREADS:
        return read_count(value, CORE_MAX_THREADS, &options->threads);
    case CORE_SET_PARTITIONS:
        return read_count(value, CORE_MAX_WORLD, &options->partitions);
    case CORE_SET_LAYOUT:
        options->layout = value;
        return true;
    case CORE_SET_ROUTING:
        options->routing = value;
        return true;
    case CORE_SET_MEMORY_LIMIT:
        return number_parse_bytes(value, &options->memory_limit);
    case CORE_SET_PRUNE:
        return read_switch(value, true, &options->no_prune);
    case CORE_SET_CHECK_SYMMETRY:
        return read_switch(value, false, &options->check_symmetry);
    default:
        return read_switch(value, false, &options->track_dropped);
    }
}

bool core_options_parse(struct core_options *options, char *text, struct error *error)
{
    static const char *const keys[CORE_SETTING_COUNT + 1] = {
        "threads",      "partitions", "layout",         "routing",
        "memory_limit", "prune",      "check_symmetry", "dropped_norm"};
    char *rest = NULL;
    for (char *item = strtok_r(text, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest)) {
        const char *key = strsep(&item, "=");
        const char *value = item ? item : "";
        int setting = text_index(keys, key);
        if (setting < 0)
            return error_set(
                error, STATUS_BAD_INPUT,
                "unknown setting \"%s\"; there are threads, partitions, layout, routing, "
                "memory_limit, prune, check_symmetry and dropped_norm",
                key);
        if (!core_options_set(options, (enum core_setting)setting, value))
            return error_set(error, STATUS_BAD_INPUT, "the setting %s cannot be \"%s\"", key,
                             value);
    }
    return true;
}
