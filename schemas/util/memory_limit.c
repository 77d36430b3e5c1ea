#include "schemas/util/memory_limit.h"
#include "schemas/util/alloc.h"

#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Version 1 writes "no limit" as nearly 2^63. */
#define NO_LIMIT_FROM (INT64_C(1) << 60U)

/* Reads the file and frees `path`. NULL if it cannot be read. */
static char *read_small(char *path)
{
    struct error ignored;
    char *text = path ? file_read(path, MEBIBYTE, NULL, &ignored) : NULL;
    free(path);
    return text;
}

static int64_t positive_number(const char *text)
{
    int64_t value = 0;
    return text && number_parse_integer(text, &value) && value > 0 ? value : 0;
}

static void lower_to(struct memory_limit *limit, double bytes, const char *source)
{
    if (bytes > 0 && bytes < (double)NO_LIMIT_FROM &&
        (limit->bytes == 0 || bytes < (double)limit->bytes))
        *limit = (struct memory_limit){(int64_t)bytes, source};
}

/* Reads the limit of `group` and of each ancestor. That includes the top of the mount, which in a
 * container may be the group itself. */
static void walk_up(struct memory_limit *limit, const char *root, const char *mount, char *group,
                    const char *file)
{
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        SCOPED_FREE char *text = read_small(string_format("%s%s%s/%s", root, mount, group, file));
        if (text)
            text[strcspn(text, "\n")] = '\0';
        lower_to(limit, (double)positive_number(text), "the cgroup");
    }
}

static void read_cgroups(struct memory_limit *limit, const char *root)
{
    SCOPED_FREE char *text = read_small(string_format("%s/proc/self/cgroup", root));
    char *rest = text;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            walk_up(limit, root, "/sys/fs/cgroup", line, "memory.max");
        else if (line && strstr(controllers, "memory"))
            walk_up(limit, root, "/sys/fs/cgroup/memory", line, "memory.limit_in_bytes");
    }
}

struct memory_limit memory_limit_find(const char *root)
{
    struct memory_limit limit = {0};
    read_cgroups(&limit, root);
    double per_node = (double)positive_number(getenv("SLURM_MEM_PER_NODE"));
    double per_cpu = (double)positive_number(getenv("SLURM_MEM_PER_CPU"));
    double cpus = (double)positive_number(getenv("SLURM_CPUS_ON_NODE"));
    lower_to(&limit, (per_node > 0 ? per_node : per_cpu * cpus) * (double)MEBIBYTE, "Slurm");
    return limit;
}

int64_t memory_installed(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

int64_t memory_resident(void)
{
    SCOPED_FREE char *text = read_small(strdup("/proc/self/statm"));
    char *rest = text;
    strsep(&rest, " ");
    int64_t pages = positive_number(strsep(&rest, " "));
    return pages * sysconf(_SC_PAGESIZE);
}
