#include "engine/problem/problem.h"

#include "schemas/util/number.h"

#include <string.h>

static void put_real(struct buffer *text, const char *before, double value)
{
    struct number_text number = number_format_real(value);
    buffer_printf(text, "%s%s%s", before, number.text, strpbrk(number.text, ".e") ? "" : ".0");
}

static void open_item(struct buffer *text, const struct problem *problem, size_t index,
                      struct term term)
{
    buffer_puts(text, index ? ",\n  {\"term\": \"" : "\n  {\"term\": \"");
    term_format(problem->basis, problem->bits + term.first, term.count, text);
    buffer_putc(text, '"');
}

static void put_truncation(struct buffer *text, struct truncation limits)
{
    if (limits.max_weight < 0 && limits.min_coeff < 0)
        return;
    buffer_puts(text, " \"truncation\": {");
    if (limits.max_weight >= 0)
        buffer_printf(text, "\"max_weight\": %d%s", limits.max_weight,
                      limits.min_coeff >= 0 ? ", " : "");
    if (limits.min_coeff >= 0)
        put_real(text, "\"min_coeff\": ", limits.min_coeff);
    buffer_puts(text, "},\n");
}

static void put_gates(struct buffer *text, const struct problem *problem)
{
    bool scaled = false; /* all gates show their scale if one needs to */
    for (size_t i = 0; i < problem->gate_count; i++)
        scaled |= problem->gates[i].parameter != NO_PARAMETER && problem->gates[i].factor != 1;
    buffer_puts(text, " \"gates\": [");
    for (size_t i = 0; i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        if (gate->channel != CHANNEL_NONE) {
            buffer_printf(text, "%s\n  {\"channel\": \"%s\", \"site\": %u", i ? "," : "",
                          channel_name(gate->channel), channel_site(problem, gate));
            put_real(text, ", \"p\": ", gate->factor);
            buffer_putc(text, '}');
            continue;
        }
        open_item(text, problem, i, gate->term);
        if (gate->parameter == NO_PARAMETER)
            put_real(text, ", \"angle\": ", gate->factor);
        else
            buffer_printf(text, ", \"parameter\": %d", gate->parameter);
        if (gate->parameter != NO_PARAMETER && scaled)
            put_real(text, ", \"scale\": ", gate->factor);
        buffer_puts(text, gate->exact ? ", \"exact\": true}" : "}");
    }
    buffer_puts(text, "\n ]\n");
}

void problem_write(const struct problem *problem, struct buffer *text)
{
    buffer_printf(text, "{\n \"schema\": \"%s\",\n \"basis\": \"%s\",\n \"sites\": %u,\n",
                  PROBLEM_SCHEMA, basis_name(problem->basis), problem->sites);
    buffer_puts(text, " \"state\": [");
    for (uint32_t site = 0, count = 0; site < problem->sites; site++)
        if (problem->occupied[site])
            buffer_printf(text, "%s%u", count++ ? ", " : "", site);
    buffer_puts(text, "],\n \"observable\": [");
    for (size_t i = 0; i < problem->observable_count; i++) {
        open_item(text, problem, i, problem->observable[i].term);
        put_real(text, ", \"coeff\": ", problem->observable[i].coeff);
        buffer_putc(text, '}');
    }
    buffer_puts(text, "\n ],\n \"parameters\": [");
    for (size_t i = 0; i < problem->parameter_count; i++)
        put_real(text, i ? ", " : "", problem->parameters[i]);
    buffer_puts(text, "],\n");
    put_truncation(text, problem->truncation);
    put_gates(text, problem);
    buffer_puts(text, "}\n");
}
