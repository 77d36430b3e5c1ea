#include "schemas/site/site.h"

#include "schemas/campaign/sbatch_options.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CORES = 1 << 16,
    MAX_NODES = 1000000,
    MAX_JOBS = 1000000,
    MAX_SECONDS = 3650 * 24 * 3600,
};

const char *const stage_names[] = {"build", "gates", "cell", "report", NULL};

/* Keys allowed both at the top of the file, as defaults, and under a stage. */
#define SHARED_KEYS                                                                             \
    "account", "partition", "qos", "time", "max_time", "max_nodes", "memory", "memory_per_cpu", \
        "sbatch"

static bool check_one_line(const struct yaml_node *node, struct error *error)
{
    for (const char *at = node->text; *at; at++)
        if (iscntrl((unsigned char)*at))
            return error_at(error, node->place, "\"%s\" must be one line, without tabs",
                            node->label);
    return true;
}

/* An empty value leaves the choice to Slurm, even where the top of the file made one. */
static bool read_name(const struct yaml_node *node, const char **name, struct error *error)
{
    if (!node)
        return true;
    if (node->kind == YAML_SCALAR && !*node->text) {
        *name = NULL;
        return true;
    }
    return yaml_text(node, name, error) && check_one_line(node, error);
}

static bool read_seconds(const struct yaml_node *node, int64_t *seconds, struct error *error)
{
    if (!node)
        return true;
    double value = 0;
    if (*node->text && !node->text[strspn(node->text, "0123456789")])
        return error_at(error, node->place,
                        "give \"%s\" a unit, as in %.20sm: a bare number is minutes to Slurm and "
                        "seconds elsewhere",
                        node->label, node->text);
    if (!yaml_seconds(node, &value, error))
        return false;
    if (value > MAX_SECONDS)
        return error_at(error, node->place, "\"%s\" is more than ten years", node->label);
    *seconds = (int64_t)ceil(value);
    return true;
}

static bool read_memory(const struct yaml_node *map, struct site_stage *stage, struct error *error)
{
    const struct yaml_node *per_node = yaml_get(map, "memory");
    const struct yaml_node *per_cpu = yaml_get(map, "memory_per_cpu");
    if (per_node && per_cpu)
        return error_at(error, per_cpu->place,
                        "Slurm takes either \"memory\" or \"memory_per_cpu\"; remove one");
    if (per_node || per_cpu)
        stage->memory_bytes = stage->memory_per_cpu_bytes = 0;
    if (per_node && !strcmp(per_node->text, "all")) {
        stage->memory_bytes = SITE_ALL_MEMORY;
        return true;
    }
    return yaml_bytes(per_node, &stage->memory_bytes, error) &&
           yaml_bytes(per_cpu, &stage->memory_per_cpu_bytes, error);
}

static bool read_stage(const struct yaml_node *map, struct arena *arena, struct site_stage *stage,
                       struct error *error)
{
    return read_name(yaml_get(map, "account"), &stage->account, error) &&
           read_name(yaml_get(map, "partition"), &stage->partition, error) &&
           read_name(yaml_get(map, "qos"), &stage->qos, error) &&
           read_seconds(yaml_get(map, "time"), &stage->seconds, error) &&
           read_seconds(yaml_get(map, "max_time"), &stage->max_seconds, error) &&
           yaml_int(yaml_get(map, "max_nodes"), 1, MAX_NODES, &stage->max_nodes, error) &&
           yaml_int(yaml_get(map, "cores"), 1, MAX_CORES, &stage->cores, error) &&
           read_memory(map, stage, error) &&
           sbatch_options_read(yaml_get(map, "sbatch"), SBATCH_OF_SITE, arena, &stage->sbatch,
                               error);
}

static bool read_stages(const struct yaml_node *root, struct site *site, struct error *error)
{
    static const char *const cell_keys[] = {SHARED_KEYS, NULL};
    static const char *const other_keys[] = {SHARED_KEYS, "cores", NULL};
    struct site_stage defaults = {0};
    const struct yaml_node *stages = yaml_get(root, "stages");
    if (!read_stage(root, &site->arena, &defaults, error) ||
        (stages && !yaml_check_keys(stages, "\"stages\"", stage_names, error)))
        return false;
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        const struct yaml_node *map = yaml_get(stages, stage_names[i]);
        const char *what = arena_printf(&site->arena, "stage \"%s\"", stage_names[i]);
        site->stages[i] = defaults;
        if (map && !(yaml_check_keys(map, what, i == STAGE_CELL ? cell_keys : other_keys, error) &&
                     read_stage(map, &site->arena, &site->stages[i], error)))
            return false;
    }
    return true;
}

static bool read_node(const struct yaml_node *map, struct site *site, struct error *error)
{
    static const char *const keys[] = {"cores", "memory", "gpus", NULL};
    return !map || (yaml_check_keys(map, "\"node\"", keys, error) &&
                    yaml_int(yaml_get(map, "cores"), 1, MAX_CORES, &site->node_cores, error) &&
                    yaml_int(yaml_get(map, "gpus"), 1, MAX_CORES, &site->node_gpus, error) &&
                    yaml_bytes(yaml_get(map, "memory"), &site->node_memory_bytes, error));
}

static bool read_path(const struct yaml_node *map, const char *what, struct network_path *path,
                      struct error *error)
{
    static const char *const keys[] = {"latency", "bandwidth", NULL};
    int64_t bandwidth = 0;
    bool ok = !map || (yaml_check_keys(map, what, keys, error) &&
                       yaml_require(map, "latency", what, error) &&
                       yaml_require(map, "bandwidth", what, error) &&
                       yaml_seconds(yaml_get(map, "latency"), &path->latency, error) &&
                       yaml_bytes(yaml_get(map, "bandwidth"), &bandwidth, error));
    path->bandwidth = (double)bandwidth;
    return ok;
}

static bool read_network(const struct yaml_node *map, struct network *network, struct error *error)
{
    static const char *const keys[] = {"within_node", "between_nodes", "startup", NULL};
    return !map || (yaml_check_keys(map, "\"network\"", keys, error) &&
                    read_path(yaml_get(map, "within_node"), "\"within_node\"",
                              &network->within_node, error) &&
                    read_path(yaml_get(map, "between_nodes"), "\"between_nodes\"",
                              &network->between_nodes, error) &&
                    yaml_seconds(yaml_get(map, "startup"), &network->startup_seconds, error));
}

/* Reads a list of words, or splits one text at blanks, as on a `module load` line. */
static bool read_launcher(const struct yaml_node *node, struct site *site, struct error *error)
{
    site->launcher.kind = "srun";
    return launcher_keys_read(node, &site->arena, &site->launcher, error) &&
           (!site->launcher.program || check_one_line(yaml_get(node, "program"), error));
}

static bool read_site(const struct yaml_node *root, struct site *site, struct error *error)
{
    static const char *const keys[] = {
        "schema",          "name",        "description", "node",  SHARED_KEYS, "stages",
        "max_queued_jobs", "time_margin", "scratch",     "setup", "modules",   "env",
        "launcher",        "network",     NULL,
    };
    const struct yaml_node *schema = yaml_get(root, "schema");
    const char *description = NULL;
    if (!schema_check(schema ? schema->text : NULL, SITE_SCHEMA, (schema ? schema : root)->place,
                      error) ||
        !yaml_check_keys(root, "the site", keys, error))
        return false;
    const struct yaml_node *name = yaml_require(root, "name", "the site", error);
    if (!name || !read_name(name, &site->name, error))
        return false;
    if (!site->name)
        return error_at(error, name->place, "the site's \"name\" is empty");
    return yaml_text(yaml_get(root, "description"), &description, error) &&
           read_node(yaml_get(root, "node"), site, error) && read_stages(root, site, error) &&
           yaml_int(yaml_get(root, "max_queued_jobs"), 1, MAX_JOBS, &site->max_queued_jobs,
                    error) &&
           yaml_seconds(yaml_get(root, "time_margin"), &site->time_margin_seconds, error) &&
           read_network(yaml_get(root, "network"), &site->network, error) &&
           yaml_settings(yaml_get(root, "env"), &site->arena, &site->env, error) &&
           yaml_texts(yaml_get(root, "setup"), &site->arena, &site->setup, error) &&
           launcher_keys_read_words(yaml_get(root, "modules"), &site->arena, &site->modules,
                                    error) &&
           read_name(yaml_get(root, "scratch"), &site->scratch, error) &&
           read_launcher(yaml_get(root, "launcher"), site, error);
}

struct site *site_parse(const char *text, size_t length, const char *path, struct error *error)
{
    struct site *site = xcalloc(1, sizeof *site);
    site->path = arena_strdup(&site->arena, path);
    site->text = arena_strndup(&site->arena, text, length);
    const struct yaml_node *root = yaml_parse(site->text, length, site->path, &site->arena, error);
    if (!root || !read_site(root, site, error)) {
        site_destroy(site);
        return NULL;
    }
    return site;
}

void site_destroy(struct site *site)
{
    if (!site)
        return;
    arena_release(&site->arena);
    free(site);
}

static char *user_folder(void)
{
    const char *configuration = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (configuration && *configuration)
        return path_join(configuration, "evenarm/sites");
    return home ? path_join(home, ".config/evenarm/sites") : NULL;
}

/* Returns the path of the user's or the shipped site of this name, for the caller to free. */
static char *find_named(const char *name, struct error *error)
{
    SCOPED_FREE char *own = user_folder();
    SCOPED_FREE char *shipped = install_find("campaigns/sites");
    SCOPED(buffer_release) struct buffer known = {0};
    char *found = install_find_named(own, name, &known);
    if (!found)
        found = install_find_named(shipped, name, &known);
    if (!found)
        error_format(error, STATUS_BAD_INPUT, "\"%s\" is neither a file nor a known site (%s)",
                     name, known.length ? buffer_text(&known) : "none is installed");
    return found;
}

struct site *site_load(const char *name, struct error *error)
{
    SCOPED_FREE char *path = install_is_name(name) ? find_named(name, error) : xstrdup(name);
    if (!path)
        return NULL;
    size_t length = 0;
    SCOPED_FREE char *text = text_read(path, YAML_MAX_BYTES, &length, error);
    return text ? site_parse(text, length, path, error) : NULL;
}
