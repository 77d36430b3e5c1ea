/* `evenarm cache`: shows, trims or clears the build cache. */
#include "harness/build/build.h"
#include "harness/build/cache_space.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

struct cache_arguments {
    bool clear;
    const char *trim;
};

static const struct option_row options[] = {
    {"clear", NULL, "Remove every build that is not in use, and unfinished bisections",
     OPTION_MEMBER(struct cache_arguments, clear)},
    {"trim", "SIZE", "Remove the least recently used builds, down to this size",
     OPTION_MEMBER(struct cache_arguments, trim)},
    {0},
};

static const char help[] =
    "Shows the size of the build cache, or makes it smaller.\v"
    "EVENARM_CACHE moves the cache. EVENARM_CACHE_LIMIT sets the size above which a new build "
    "removes old ones (default: 20G).\n\n"
    "Examples:\n"
    "  evenarm cache --trim 5G\n"
    "  evenarm cache --clear";

static bool tidy(const struct cache_arguments *arguments, int64_t size, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char *cache = cache_locate(NULL, &arena, error);
    int64_t limit = 0;
    struct cache_usage usage;
    if (!cache || !cache_read_limit(&limit, error))
        return false;
    if (!cache_trim(cache, size, CACHE_ON_REQUEST, &usage, error))
        return false;
    /* A bisection that is running holds its builds. */
    if (arguments->clear && usage.builds == 0 &&
        !folder_remove(arena_printf(&arena, "%s/" CACHE_BISECTIONS, cache), error))
        return false;
    if (arguments->clear || arguments->trim)
        printf("Removed %zu build%s, %s.%s\n", usage.removed, text_plural(usage.removed),
               number_format_bytes((double)usage.removed_bytes).text,
               usage.bytes > size ? " The others are in use, or not yours to remove." : "");
    printf("%s holds %zu build%s, %s; the limit is %s.\n", cache, usage.builds,
           text_plural(usage.builds), number_format_bytes((double)usage.bytes).text,
           number_format_bytes((double)limit).text);
    return true;
}

enum status command_cache_main(int argc, char **argv)
{
    struct cache_arguments arguments = {0};
    const struct option_group groups[] = {{.rows = options, .values = &arguments}, {0}};
    if (options_parse(argc, argv, NULL, help, groups).count > 0)
        options_fail("it takes only options, such as --clear");
    int64_t size = INT64_MAX;
    if (arguments.trim && !number_parse_bytes(arguments.trim, &size))
        options_fail("--trim takes a size such as 5G, not \"%s\"", arguments.trim);
    struct error error;
    return tidy(&arguments, arguments.clear ? 0 : size, &error) ? STATUS_OK : output_error(&error);
}
