#include "harness/launch/rank_files.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#define RANK_SPEC_SCHEMA "evenarm.order/1"

/* JSON holds only UTF-8, while arguments, variables and paths are any bytes. So each byte is
 * written as the code point of the same value. */
static json_t *pack_bytes(const char *text)
{
    SCOPED(buffer_release) struct buffer wide = {0};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80)
            buffer_putc(&wide, (char)(0xC0U | *byte >> 6U));
        buffer_putc(&wide, (char)(*byte >= 0x80 ? *byte & 0xBFU : *byte));
    }
    return json_string(buffer_text(&wide));
}

static const char *unpack_bytes(const json_t *value, struct arena *arena)
{
    char *text = json_is_string(value) ? arena_strdup(arena, json_string_value(value)) : NULL;
    if (!text)
        return NULL;
    size_t length = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        unsigned narrow = *byte;
        if (narrow >= 0xC0)
            narrow = narrow << 6U | (*++byte & 0x3FU);
        text[length++] = (char)(narrow & 0xFFU);
    }
    text[length] = '\0';
    return text;
}

static json_t *pack_list(struct text_list list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, pack_bytes(list.items[i]));
    return array;
}

static bool unpack_list(const json_t *document, const char *key, struct arena *arena,
                        struct text_list *list)
{
    const json_t *array = json_object_get(document, key);
    list->count = json_array_size(array);
    list->items = arena_alloc(arena, list->count + 1, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++) {
        list->items[i] = unpack_bytes(json_array_get(array, i), arena);
        if (!list->items[i])
            return false;
    }
    return json_is_array(array);
}

bool rank_files_write_spec(const struct rank_files *files, struct error *error)
{
    const struct rank_spec *spec = &files->rank_spec;
    if (!folder_make(spec->folder, error))
        return false;
    json_t *document =
        json_pack("{ss ss si si sf sb sb so so so so so sO*}", "schema", RANK_SPEC_SCHEMA,
                  "launcher", files->launcher, "pin", (int)spec->pin, "threads", spec->threads,
                  "timeout_seconds", spec->timeout_seconds, "md5", spec->md5, "trace", spec->trace,
                  "directory", pack_bytes(spec->directory), "command", pack_list(spec->command),
                  "patterns", pack_list(spec->patterns), "variables", pack_list(files->variables),
                  "counters", pack_list(files->counters), "digests", files->digests);
    if (spec->turn_socket)
        json_object_set_new(document, "turn_socket", json_string(spec->turn_socket));
    json_object_set_new(document, "gpus", json_integer(spec->gpus));
    json_object_set_new(document, "checks_world", json_boolean(spec->checks_world));
    json_object_set_new(document, "dense_pss", json_boolean(spec->dense_pss));
    json_object_set_new(document, "keeps_path", json_boolean(files->keeps_path));
    if (files->probe) {
        json_object_set_new(document, "probe", json_string(files->probe->name));
        json_object_set_new(document, "cpu_seconds", json_real(spec->cpu_seconds));
    }
    if (spec->exit_codes.count)
        json_object_set_new(document, "exit_codes", pack_list(spec->exit_codes));
    SCOPED_FREE char *path = path_join(spec->folder, "order.json");
    return json_write_file(path, document, 0, error);
}

static bool unpack_spec(json_t *document, struct arena *arena, struct rank_files *files)
{
    struct rank_spec *spec = &files->rank_spec;
    int pin = 0;
    int md5 = 0;
    int trace = 0;
    if (json_unpack(document, "{si si sF sb sb}", "pin", &pin, "threads", &spec->threads,
                    "timeout_seconds", &spec->timeout_seconds, "md5", &md5, "trace", &trace) != 0)
        return false;
    spec->pin = (enum pin_policy)pin;
    spec->md5 = md5;
    spec->trace = trace;
    spec->gpus = (int)json_integer_value(json_object_get(document, "gpus"));
    spec->checks_world = json_is_true(json_object_get(document, "checks_world"));
    spec->dense_pss = json_is_true(json_object_get(document, "dense_pss"));
    files->keeps_path = json_is_true(json_object_get(document, "keeps_path"));
    spec->cpu_seconds = json_number_value(json_object_get(document, "cpu_seconds"));
    files->probe = launch_probe_find(json_string_value(json_object_get(document, "probe")));
    spec->turn_socket = unpack_bytes(json_object_get(document, "turn_socket"), arena);
    spec->directory = unpack_bytes(json_object_get(document, "directory"), arena);
    files->launcher = unpack_bytes(json_object_get(document, "launcher"), arena);
    if (json_object_get(document, "exit_codes") &&
        !unpack_list(document, "exit_codes", arena, &spec->exit_codes))
        return false;
    return spec->directory && files->launcher &&
           unpack_list(document, "command", arena, &spec->command) && spec->command.count &&
           unpack_list(document, "patterns", arena, &spec->patterns) &&
           (spec->trace || !spec->patterns.count) &&
           unpack_list(document, "variables", arena, &files->variables) &&
           unpack_list(document, "counters", arena, &files->counters);
}

bool rank_files_read_spec(const char *folder, struct arena *arena, struct rank_files *files,
                          struct error *error)
{
    *files = (struct rank_files){.rank_spec = {.folder = folder}};
    const char *path = arena_printf(arena, "%s/order.json", folder);
    json_auto_t *document = json_read_file(path, 64 * MEBIBYTE, error);
    if (!document || !json_check_schema(document, RANK_SPEC_SCHEMA, path, error))
        return false;
    if (!unpack_spec(document, arena, files))
        return error_at(error, (struct place){.file = path}, "not an order that evenarm wrote");
    files->digests = json_incref(json_object_get(document, "digests"));
    return true;
}

static char *report_path(const char *folder, int rank)
{
    return string_format("%s/rank-%d.json", folder, rank);
}

bool rank_files_write_report(const char *folder, const struct record *report, struct error *error)
{
    /* The record format requires these names; nothing reads them from a rank's report. */
    struct record named = *report;
    struct timestamp now = timestamp_now();
    named.run = named.allocation = named.cell = named.arm = "rank";
    named.started = now.text;
    SCOPED_FREE char *path = report_path(folder, report->per_rank[0].rank);
    return json_write_file(path, record_to_json(&named), 0, error);
}

bool rank_files_read_report(const char *folder, int rank, struct arena *arena,
                            struct record *report)
{
    SCOPED_FREE char *path = report_path(folder, rank);
    struct error ignored;
    return record_read(path, arena, report, &ignored) && report->per_rank_count == 1;
}
