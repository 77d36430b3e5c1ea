/* Reads `arms`. An arm starts as a copy of the campaign's defaults, or of its baseline if it is a
 * null control, and its own keys override the copy. */
#include "schemas/campaign/internal.h"

#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    SHA256_DIGITS = 64,
    MAX_EXIT_CODE = 255,
};

static const char *const arm_keys[] = {
    "name", "vars",     "env",          "args",     "binary",  "sha256",         "ranks", "threads",
    "pin",  "baseline", "null_control", "launcher", "modules", ARM_DEFAULT_KEYS, NULL,
};

static bool read_commands(const struct yaml_node *map, struct arena *arena,
                          struct campaign_arm *arm, struct error *error)
{
    return command_line_read(yaml_get(map, "command"), arena, &arm->command, error) &&
           command_line_read(yaml_get(map, "setup"), arena, &arm->steps.setup, error) &&
           command_line_read(yaml_get(map, "prepare"), arena, &arm->steps.prepare, error) &&
           command_line_read(yaml_get(map, "conclude"), arena, &arm->steps.conclude, error) &&
           command_line_read(yaml_get(map, "cleanup"), arena, &arm->steps.cleanup, error) &&
           command_line_read(yaml_get(map, "build"), arena, &arm->build, error) &&
           command_line_read(yaml_get(map, "test"), arena, &arm->test, error);
}

static bool read_source(const struct yaml_node *map, struct campaign *campaign,
                        struct campaign_arm *arm, struct error *error)
{
    const struct yaml_node *ref = yaml_get(map, "ref");
    const struct yaml_node *binary = yaml_get(map, "binary");
    bool was_working_tree = arm->source == SOURCE_WORKING_TREE;
    bool working_tree = was_working_tree && !ref && !binary;
    if (!yaml_boolean(yaml_get(map, "working_tree"), &working_tree, error) ||
        !campaign_value_read_name(ref, &arm->ref, error))
        return false;
    if (working_tree + (ref != NULL) + (binary != NULL) > 1)
        return error_at(error, (ref ? ref : binary)->place,
                        "give only one of \"ref\", \"working_tree\" and \"binary\"");
    if (ref && arm->ref[0] == '-')
        return error_at(error, ref->place, "a ref cannot begin with \"-\"");
    if (ref || working_tree) {
        arm->source = ref ? SOURCE_REF : SOURCE_WORKING_TREE;
        arm->binary = NULL;
    } else if (was_working_tree) {
        arm->source = SOURCE_NONE;
    }
    if (!binary)
        return true;
    if (!yaml_text(binary, &arm->binary, error))
        return false;
    if (arm->binary[0] != '/')
        arm->binary = arena_printf(&campaign->arena, "%s/%s", campaign->folder, arm->binary);
    arm->source = SOURCE_NONE;
    return true;
}

static bool read_exit_codes(const struct yaml_node *node, struct arena *arena,
                            struct text_list *codes, struct error *error)
{
    if (!node)
        return true;
    struct yaml_items items = yaml_items(node);
    if (items.count == 0)
        return error_at(error, node->place, "\"exit_codes\" names no status; write [0, 1]");
    if (!campaign_value_check_count(node, MAX_EXIT_CODE + 1, error))
        return false;
    *codes = (struct text_list){arena_alloc(arena, items.count + 1, sizeof(char *)), items.count};
    for (size_t i = 0; i < items.count; i++) {
        int code = 0;
        if (!yaml_int(&items.items[i], 0, MAX_EXIT_CODE, &code, error))
            return false;
        codes->items[i] = arena_printf(arena, "%d", code);
    }
    return true;
}

/* The keys of ARM_DEFAULT_KEYS, from the top of the campaign or from an arm. */
static bool read_shared(const struct yaml_node *map, struct campaign *campaign,
                        struct campaign_arm *arm, struct error *error)
{
    struct arena *arena = &campaign->arena;
    return read_commands(map, arena, arm, error) && read_source(map, campaign, arm, error) &&
           read_exit_codes(yaml_get(map, "exit_codes"), arena, &arm->exit_codes, error) &&
           yaml_text(yaml_get(map, "directory"), &arm->directory, error) &&
           yaml_text(yaml_get(map, "repository"), &arm->repository, error) &&
           campaign_value_read_texts(yaml_get(map, "patches"), arena, &arm->patches, error) &&
           campaign_value_read_settings(yaml_get(map, "build_env"), arena, &arm->build_env,
                                        error) &&
           campaign_value_read_texts(yaml_get(map, "inputs"), arena, &arm->inputs, error) &&
           campaign_value_read_texts(yaml_get(map, "identity"), arena, &arm->identity, error);
}

static bool read_hash(const struct yaml_node *node, struct arena *arena, const char **hash,
                      struct error *error)
{
    if (!node)
        return true;
    if (strlen(node->text) != SHA256_DIGITS ||
        strspn(node->text, "0123456789abcdefABCDEF") != SHA256_DIGITS)
        return error_at(error, node->place,
                        "\"sha256\" must be 64 hexadecimal digits, as sha256sum prints them");
    char *lower = arena_strdup(arena, node->text);
    for (char *digit = lower; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    *hash = lower;
    return true;
}

static bool unknown_baseline(const struct campaign *campaign, const struct yaml_node *node,
                             struct error *error)
{
    const char *names[CAMPAIGN_MAX_ARMS];
    for (size_t i = 0; i < campaign->arm_count; i++)
        names[i] = campaign->arms[i].name;
    const char *near = text_suggest(node->text, names, campaign->arm_count);
    if (near)
        return error_at(error, node->place, "no arm is named \"%s\"; did you mean \"%s\"?",
                        node->text, near);
    return error_at(error, node->place, "no arm is named \"%s\"", node->text);
}

static bool read_baselines(const struct yaml_node *node, struct campaign *campaign, size_t index,
                           struct error *error)
{
    struct campaign_arm *arm = &campaign->arms[index];
    struct yaml_items names = yaml_items(node);
    if (node && index == 0)
        return error_at(error, node->place,
                        "the first arm is the baseline and has none; put its baseline before it");
    if (node && names.count == 0)
        return error_at(error, node->place, "\"baseline\" names no arm");
    arm->baseline_count = node ? names.count : index > 0;
    arm->baselines = arena_alloc(&campaign->arena, arm->baseline_count, sizeof *arm->baselines);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = NULL;
        if (!yaml_text(&names.items[i], &name, error))
            return false;
        const struct campaign_arm *baseline = campaign_find_arm(campaign, name);
        if (!baseline)
            return unknown_baseline(campaign, &names.items[i], error);
        if (baseline == arm)
            return error_at(error, names.items[i].place, "an arm cannot be its own baseline");
        arm->baselines[i] = (size_t)(baseline - campaign->arms);
        for (size_t j = 0; j < i; j++)
            if (arm->baselines[j] == arm->baselines[i])
                return error_at(error, names.items[i].place, "\"%s\" is named twice", name);
    }
    return true;
}

/* `args` has one entry for each arm. finish_command() appends them later, so that a null control
 * copies its baseline's command without them. */
static bool read_arm(const struct yaml_node *map, struct campaign *campaign, size_t index,
                     const struct campaign_arm *defaults, struct command_line *args,
                     struct error *error)
{
    struct arena *arena = &campaign->arena;
    struct campaign_arm *arm = &campaign->arms[index];
    if (!read_baselines(yaml_get(map, "baseline"), campaign, index, error) ||
        !yaml_boolean(yaml_get(map, "null_control"), &arm->null_control, error))
        return false;
    if (arm->null_control && (arm->baseline_count != 1 || arm->baselines[0] > index))
        return error_at(error, arm->place,
                        "a null control repeats one baseline, which must stand before it");
    struct campaign_arm own = *arm;
    *arm = own.null_control ? campaign->arms[own.baselines[0]] : *defaults;
    if (own.null_control)
        args[index] = args[own.baselines[0]];
    arm->name = own.name;
    arm->place = own.place;
    arm->baselines = own.baselines;
    arm->baseline_count = own.baseline_count;
    arm->null_control = own.null_control;
    return read_shared(map, campaign, arm, error) &&
           command_line_read(yaml_get(map, "args"), arena, &args[index], error) &&
           campaign_value_read_settings(yaml_get(map, "vars"), arena, &arm->vars, error) &&
           campaign_value_read_settings(yaml_get(map, "env"), arena, &arm->env, error) &&
           yaml_int(yaml_get(map, "ranks"), 1, MAX_RANKS, &arm->ranks, error) &&
           yaml_int(yaml_get(map, "threads"), 1, MAX_THREADS, &arm->threads, error) &&
           campaign_value_read_pin(yaml_get(map, "pin"), &arm->pin, error) &&
           launcher_keys_read(yaml_get(map, "launcher"), arena, &arm->launcher, error) &&
           campaign_value_check_count(yaml_get(map, "modules"), CAMPAIGN_MAX_ENTRIES, error) &&
           launcher_keys_read_words(yaml_get(map, "modules"), arena, &arm->modules, error) &&
           read_hash(yaml_get(map, "sha256"), arena, &arm->sha256, error);
}

static bool mentions_binary(const struct command_line *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (template_mentions(line->words[i], "binary"))
            return true;
    return false;
}

static const char *extend_script(const char *script, const struct command_line *args,
                                 struct arena *arena)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_puts(&text, script);
    for (size_t i = 0; i < args->count; i++) {
        buffer_putc(&text, ' ');
        buffer_put_shell_word(&text, args->words[i]);
    }
    return arena_strdup(arena, buffer_text(&text));
}

static bool finish_command(struct campaign_arm *arm, const struct command_line *args,
                           struct arena *arena, struct error *error)
{
    struct command_line *line = &arm->command;
    bool takes_binary = arm->binary && !mentions_binary(line);
    if (line->count == 0 && !arm->binary)
        return error_at(error, arm->place, "arm \"%s\" has no \"command\", nor has the campaign",
                        arm->name);
    if (takes_binary && line->shell)
        return error_at(error, line->place, "write {binary} where arm \"%s\" should run its binary",
                        arm->name);
    if (args->shell)
        return error_at(error, args->place,
                        "these \"args\" would need a shell; write them as a list");
    if (!takes_binary && args->count == 0)
        return true;
    const char **words = arena_alloc(arena, line->count + args->count + 2, sizeof *words);
    for (size_t i = 0; i < line->count; i++)
        words[i] = line->words[i];
    if (takes_binary)
        words[0] = "{binary}";
    line->count += line->count == 0;
    line->words = words;
    if (line->shell)
        words[0] = extend_script(words[0], args, arena);
    for (size_t i = 0; !line->shell && i < args->count; i++)
        words[line->count++] = args->words[i];
    return true;
}

static bool refuse_source_keys(const struct yaml_node *map, const char *whose, struct error *error)
{
    const struct yaml_node *node = yaml_get(map, "patches");
    if (yaml_items(node).count == 0)
        node = yaml_get(map, "build");
    return yaml_items(node).count == 0 ||
           error_at(error, node->place,
                    "\"%s\" needs a source; give %s a \"ref\", or \"working_tree: true\"",
                    node->label, whose);
}

static bool read_names(struct yaml_items maps, struct campaign *campaign, struct error *error)
{
    for (size_t i = 0; i < maps.count; i++) {
        const struct yaml_node *map = &maps.items[i];
        struct campaign_arm *arm = &campaign->arms[i];
        if (!yaml_check_keys(map, campaign_value_describe("arm", map).text, arm_keys, error) ||
            !yaml_require(map, "name", "an arm", error) ||
            !campaign_value_read_name(yaml_get(map, "name"), &arm->name, error))
            return false;
        arm->place = map->place;
        const struct campaign_arm *twin = campaign_find_arm(campaign, arm->name);
        if (twin)
            return error_at(error, map->place, "two arms are named \"%s\"; the first is on line %d",
                            arm->name, twin->place.line);
        campaign->arm_count++;
    }
    return true;
}

bool campaign_read_arms(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *list = yaml_require(campaign->root, "arms", "the campaign", error);
    if (!list || !campaign_value_check_count(list, CAMPAIGN_MAX_ARMS, error))
        return false;
    if (list->kind != YAML_LIST || list->count == 0)
        return error_at(error, list->place,
                        "\"arms\" must be a list of one or more, such as [{name: a}, {name: b}]");
    campaign->arms = arena_alloc(&campaign->arena, list->count, sizeof *campaign->arms);
    struct command_line *args = arena_alloc(&campaign->arena, list->count, sizeof *args);
    struct campaign_arm defaults = {.repository = "."};
    if (!read_shared(campaign->root, campaign, &defaults, error) ||
        !read_names(yaml_items(list), campaign, error))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!read_arm(&list->items[i], campaign, i, &defaults, args, error))
            return false;

    bool any_source = false;
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct campaign_arm *arm = &campaign->arms[i];
        if (!finish_command(arm, &args[i], &campaign->arena, error))
            return false;
        for (size_t j = 0; j < arm->command.count; j++)
            bytes += strlen(arm->command.words[j]) + 1;
        if (bytes > YAML_MAX_BYTES)
            return error_at(error, arm->place, "the arms' commands pass the limit of %d MiB in all",
                            YAML_MAX_BYTES >> 20);
        any_source |= arm->source != SOURCE_NONE;
        if (arm->source != SOURCE_NONE)
            continue;
        if (!refuse_source_keys(&list->items[i], "this arm", error))
            return false;
        arm->build = (struct command_line){0};
        arm->patches = (struct text_list){0};
    }
    return any_source || refuse_source_keys(campaign->root, "an arm", error);
}
