#include "tests/schemas/campaign/fixture.h"

#include "schemas/campaign/scope.h"
#include "schemas/util/random.h"

static const char *command(const char *top)
{
    return fixture_command(fixture_campaign(test_format("arms: [{name: a}]\n%s", top)), 0, 0);
}

Test(scope, a_value_is_neither_expanded_nor_split)
{
    cr_expect_str_eq(command("vars: {a: '{b}', b: x y}\ncommand: [p, '{a}', '{b}']"), "p|{b}|x y");
    cr_expect_str_eq(command("vars: {a: '{b}', b: x y}\ncommand: p {a} -{b}"), "p|{b}|-x y");
}

Test(scope, other_braces_stay)
{
    cr_expect_str_eq(
        command("command: [p, '{{arm}}', '${arm}', '{\"a\":{\"b\":{rep}}}', '{}', '{a,b}']"),
        "p|{arm}|${arm}|{\"a\":{\"b\":3}}|{}|{a,b}");
}

Test(scope, has_built_in_variables)
{
    cr_expect_str_eq(
        command("command: p {arm} {cell} {rep} {nodes} {ranks} {threads} {here} {tree}"),
        "p|a|default|3|1|1|1|/here|/here");
}

Test(scope, a_shell_is_used_only_when_it_is_needed)
{
    cr_expect_str_eq(command("command: p 'a | b' \"c\\\"d\" e\\ f '' x=1 a#b"),
                     "p|a | b|c\"d|e f||x=1|a#b");
    static const char *const scripts[] = {"a | b", "a > f",       "ls *.c", "A=1 p",
                                          "cd x",  "p \"$HOME\"", "p ~/x",  "exit 3"};
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
        cr_expect_str_eq(command(test_format("command: %s", scripts[i])),
                         test_format("/bin/sh|-c|%s", scripts[i]));
    fixture_expect_refused("arms: [{name: a, command: p 'x}]", "left open");
}

Test(scope, a_value_stays_text_in_a_script, .init = scratch_enter, .fini = scratch_leave)
{
    static const char value[] = "a  'b\" $(echo c) `d` \\ * ;";
    struct buffer body = {0};
    buffer_puts(&body, "command: |\n  # it's a comment\n  printf '<%s>' {v} \"{v}\" '{v}' "
                       "\"$(printf %s {v})\" \\\"{empty}\nvars: {empty: '', v: ");
    yaml_put_text(&body, value);
    buffer_putc(&body, '}');
    scratch_write("script", command(body.data) + strlen("/bin/sh|-c|"));
    buffer_release(&body);
    cr_expect_str_eq(shell("sh script").out,
                     test_format("<%s><%s><%s><%s><\">", value, value, value, value));
}

Test(scope, the_arm_outranks_the_cell_and_the_cell_the_campaign)
{
    const struct campaign *campaign = fixture_campaign(
        "vars: {a: top, b: top, c: top}\nenv: {A: top, B: top, C: '{c}'}\ndirectory: in/{cell}\n"
        "cells: [{name: n, vars: {a: cell, b: cell}, env: {A: cell, B: '{b}'}}]\n"
        "arms: [{name: x, command: x, vars: {a: arm}, env: {A: '{a}'}}]");
    struct scope scope = {.campaign = campaign, .arm = campaign->arms, .cell = campaign->cells};
    struct arena arena = {0};
    struct error error;
    char **env = scope_environment(&scope, &arena, &error);
    cr_expect_str_eq(test_format("%s %s %s", env[0], env[1], env[2]), "C=top B=cell A=arm");
    cr_expect_null(env[3]);
    cr_expect_str_eq(scope_directory(&scope, &arena, &error), "/here/in/n");
    cr_expect(campaign_mentions(campaign, "cell") && !campaign_mentions(campaign, "scratch"));
    arena_release(&arena);
}

Test(scope, a_variable_without_a_value_is_found_on_loading)
{
    static const char *const cases[][2] = {
        {"vars: {size: 1}\ncommand: p {sise}",
         "5:10: unknown variable {sise}; did you mean {size}?"},
        {"command: awk '{print}'", "write {{print}}"},
        {"command: [p, {size}]", "write \"{size}\""},
        {"command: p {n}\ncells: [{name: x, vars: {n: 1}}, {name: y}]", "no value in cell \"y\""},
        {"command: p {v}", "no value in arm \"b\""},
        {"command: p\nref: r\nbuild: make {n}\nmatrix: {n: [1]}", "shared by all the cells"},
        {"command: p\nsetup: rm {result}", "belongs to no one launch"},
        {"command: p\ncells: [{env: {A: '{nothing}'}}]", "unknown variable {nothing}"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        fixture_expect_refused(
            test_format("arms: [{name: a, vars: {v: 1}}, {name: b}]\n%s", cases[i][0]),
            cases[i][1]);
}

Test(scope, any_text_can_be_written_as_a_template)
{
    const struct campaign *campaign = fixture_campaign(ONE_ARM);
    struct scope scope = {.campaign = campaign, .arm = campaign->arms};
    struct arena arena = {0};
    struct buffer template = {0};
    uint64_t seed = 7;
    for (int round = 0; round < 20000; round++) {
        char text[10] = "";
        struct error error;
        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = "{{}}a$"[random_below(&seed, 6)];
        buffer_clear(&template);
        template_put_literal(&template, text);
        const char *expanded = scope_expand(&scope, template.data, &arena, &error);
        if (!expanded || strcmp(expanded, text) != 0)
            cr_assert_fail("%s, written as %s", text, template.data);
    }
    buffer_release(&template);
    arena_release(&arena);
}
