#include "schemas/campaign/launcher_keys.h"

#include <string.h>

bool launcher_keys_read_words(const struct yaml_node *node, struct arena *arena,
                              struct text_list *words, struct error *error)
{
    static const char blanks[] = " \t\n";
    if (!node || node->kind != YAML_SCALAR)
        return yaml_texts(node, arena, words, error);
    if (strpbrk(node->text, "'\"\\$"))
        return error_at(error, node->place, "no shell reads \"%s\"; write its words as a list",
                        node->label);
    char *text = arena_strdup(arena, node->text);
    const char **items = arena_alloc(arena, strlen(node->text) / 2 + 2, sizeof *items);
    *words = (struct text_list){.items = items};
    char *rest = NULL;
    for (char *word = strtok_r(text, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest))
        items[words->count++] = word;
    return true;
}

bool launcher_keys_read(const struct yaml_node *node, struct arena *arena,
                        struct site_launcher *launcher, struct error *error)
{
    static const char *const kinds[] = {"srun", "openmpi", "intelmpi", "mpich", "pals", NULL};
    static const char *const keys[] = {"kind", "program", "arguments", "outside", "inside", NULL};
    bool brief = !node || node->kind == YAML_SCALAR;
    const struct yaml_node *kind_node = brief ? node : yaml_get(node, "kind");
    if (kind_node && !strcmp(kind_node->text, "mpirun"))
        return error_at(error, kind_node->place,
                        "say whose mpirun it is: \"openmpi\", \"intelmpi\" or \"mpich\"");
    int kind = 0;
    if ((!brief && !yaml_check_keys(node, "\"launcher\"", keys, error)) ||
        !yaml_choice(kind_node, kinds, &kind, error))
        return false;
    if (kind_node)
        launcher->kind = kinds[kind];
    const struct yaml_node *program = yaml_get(node, "program");
    if (program && program->kind == YAML_SCALAR && !*program->text)
        program = NULL;
    return yaml_text(program, &launcher->program, error) &&
           launcher_keys_read_words(yaml_get(node, "arguments"), arena, &launcher->arguments,
                                    error) &&
           launcher_keys_read_words(yaml_get(node, "outside"), arena, &launcher->outside, error) &&
           launcher_keys_read_words(yaml_get(node, "inside"), arena, &launcher->inside, error);
}
