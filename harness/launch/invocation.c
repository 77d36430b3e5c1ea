/* Two arms with equal identity and invocation hashes count as the same arm. So the invocation hash
 * covers all that can change a result, and omits what cannot: the file name of a program, and the
 * folder that a compiled one was built in. */
#include "harness/launch/launch.h"

#include "harness/measure/programs.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"

#include <string.h>

static void add_words(struct buffer *text, char **words)
{
    for (; words && *words; words++)
        buffer_printf(text, "%zu:%s", strlen(*words), *words);
    buffer_putc(text, '\n');
}

static bool add_steps(const struct scope *scope, struct buffer *text, struct arena *arena,
                      struct error *error)
{
    const struct steps *steps = &scope->arm->steps;
    const struct command_line *lines[] = {&steps->setup, &steps->prepare, &steps->conclude};
    for (size_t i = 0; i < ARRAY_COUNT(lines); i++) {
        char **words =
            lines[i]->count ? scope_command(scope, lines[i], arena, error) : (char *[]){NULL};
        if (!words)
            return false;
        add_words(text, words);
    }
    return true;
}

/* Adds nothing for other arms, whose hashes must stay those of earlier runs. */
static void add_own_start(const struct campaign_arm *arm, struct buffer *text)
{
    if (!launch_arm_has_own_start(arm))
        return;
    const struct site_launcher *own = &arm->launcher;
    buffer_printf(text, "%s\n%s\n", own->kind ? own->kind : "", own->program ? own->program : "");
    const struct text_list lists[] = {own->arguments, own->outside, own->inside, arm->modules};
    for (size_t i = 0; i < ARRAY_COUNT(lists); i++) {
        buffer_putc(text, lists[i].items ? '=' : '-');
        add_words(text, (char **)lists[i].items);
    }
}

bool launch_invocation(const struct launch_spec *spec, const char *program, struct digest *digest,
                       struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(arena_release) struct arena arena = {0};
    struct scope scope = spec->scope;
    /* A script may read whatever lies beside it, and Python the packages beside its own path. */
    bool compiled = program_is_compiled(program) && !program_is_interpreter(program);
    if (!compiled)
        buffer_printf(&text, "%.*s\n", (int)(strrchr(program, '/') - program), program);
    if (compiled && scope.tree && strncmp(program, scope.tree, strlen(scope.tree)) == 0)
        scope.tree = "/{tree}";
    scope.rep = 0;
    scope.out = "/{out}";
    scope.result = "/{result}";
    scope.scratch = "/{scratch}";
    char **command = scope_command(&scope, &scope.arm->command, &arena, error);
    char **variables = command ? scope_environment(&scope, &arena, error) : NULL;
    const char *directory = variables ? scope_directory(&scope, &arena, error) : NULL;
    if (!directory)
        return false;
    size_t count = 0;
    while (variables[count])
        count++;
    sort_texts((const char **)variables, count);
    add_words(&text, command + 1);
    add_words(&text, variables);
    buffer_printf(&text, "%s\n%d %d %s\n", scope.arm->directory ? directory : "", spec->shape.ranks,
                  spec->shape.threads, pin_policy_name(spec->shape.pin));
    add_own_start(scope.arm, &text);
    return add_steps(&scope, &text, &arena, error) &&
           digest_bytes(text.data, text.length, digest, error);
}
