#include "engine/qasm/program.h"

#include "schemas/util/text.h"

#include <stdlib.h>

bool program_locate(const struct program *program, struct position position, struct error *error)
{
    const struct source *source = &program->sources.items[position.source];
    return error_locate(error, source->name, source->text, position.offset);
}

void program_release(struct program *program)
{
    for (size_t i = 0; i < program->sources.count; i++)
        free(program->sources.items[i].owned);
    free(program->sources.items);
    free(program->definitions.items);
    free(program->bodies.items);
    free(program->calls.items);
    free(program->code.items);
    free(program->operands.items);
    free(program->wires.items);
    free(program->inputs.items);
    arena_release(&program->arena);
    *program = (struct program){0};
}
