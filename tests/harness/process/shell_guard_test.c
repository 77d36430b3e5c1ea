/* Which shell lines fail once they have their checks, and that the others behave as without. */
#include "harness/process/process.h"
#include "harness/process/shell_guard.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "tests/support/support.h"

#include <signal.h>

TestSuite(shell_guard, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

/* Only a shell that is named "/bin/sh" gets checks. */
static bool succeeds(const char *shell_name, const char *script, const char **output)
{
    struct process_request request = {.argv = WORDS(shell_name, "-c", script),
                                      .timeout_seconds = 20};
    SCOPED(process_result_release) struct process_result result = {0};
    struct error error;
    cr_assert(process_run(&request, &result, &error), "%s", error.message);
    cr_expect_neq(result.end, PROCESS_TIMED_OUT, "%s", script);
    expect_lacks(buffer_text(&result.err), "yntax error");
    *output = test_format("%s", buffer_text(&result.out));
    return process_succeeded(&result);
}

Test(shell_guard, a_failure_that_the_shell_drops_fails_the_line)
{
    static const char *const scripts[] = {
        "sh crash | cat",
        "echo a | false | cat",
        "sh crash 2>&1 | cat > out",
        "./missing | cat",
        "cat < missing | cat",
        "exec sh crash | cat",
        "{ exit 3; } | cat",
        "(false; true) | cat",
        "{ false | cat; } 2>/dev/null",
        "false; true",
        "false;true",
        "sh crash; echo $?",
        "sh crash && echo ok\necho done",
        "set -e\nsh crash && echo ok\necho done",
        "true && false && true; true",
        "false || false; true",
        "[ -e crash ] && false; true",
        "false | cat && true",
        "false | cat || exit 1",
        "false | cat || { echo failed; exit 1; }",
        "sh crash | grep -q x && true; true",
        "(exit 3); true",
        "(false; true)",
        "echo $(false)",
        "echo \"a $(false; echo b)\"",
        "echo `false`",
        "echo ${unset:-$(false)}",
        "echo $(( 1 + $(false; echo 1) ))",
        "exec echo $(false)",
        "x=$(false); true",
        "x=$(false | cat)",
        "export x=$(false)",
        "for i in $(false); do true; done",
        "for i in 1 2; do [ $i = 2 ]; done",
        "while read x; do true; done < missing; true",
        "if true; then false; fi; true",
        "if false; then true; else false | cat; fi",
        "case a in (a|b) false;; *) true;; esac; true",
        "f() { false; true; }; f",
        "f() { return 2; }; f; true",
        "false & true & wait",
        "cat <<END | false | cat\nit's\nEND",
        "cat <<-'END'\n\t)\n\tEND\nfalse # why\ntrue",
        "false \\\n | \n cat",
        "set +e; true; set -e; false | cat",
        "cd missing; true",
        "sh crash | cat || echo fallback",
        "if sh crash | grep -q x; then true; fi",
        "! sh crash | grep -q x",
        "[ -z \"$(sh crash)\" ] && true; true",
        "echo $(false | grep -q x)",
        "echo $(sh crash; [ -e missing ])",
        "echo $(false; [ -e missing ])",
        "sh crash; status=$?; echo $status",
        "echo $(exec false)",
        "echo $(trap 'echo a' EXIT; false)",
        "{ trap 'echo a' EXIT; false; } | cat",
        "false; { true; status=$?; }",
        "false; true 'a$?'",
        "(set +e; true); false | cat",
        "set +e; set -o errexit; false | cat",
    };
    scratch_write("crash", "kill -SEGV $$\n");
    for (size_t i = 0; i < ARRAY_COUNT(scripts); i++) {
        const char *output = NULL;
        cr_expect(succeeds("sh", scripts[i], &output), "plain sh fails: %s", scripts[i]);
        cr_expect(!succeeds("/bin/sh", scripts[i], &output), "passes: %s", scripts[i]);
    }
}

Test(shell_guard, a_sound_line_prints_what_it_would_without_checks)
{
    static const char *const scripts[] = {
        "yes | head -1",
        "set -e\nyes | cat | head -1\necho done",
        "{ yes; echo after >&3; } 3>log | head -1; cat log",
        "while :; do echo y; done | head -1",
        "f() { yes; true; }; f | head -1",
        "echo $(yes | head -1)",
        "false || echo b",
        "false | cat || true; echo c",
        "false && echo a || echo b; echo c",
        "{ false; echo a; } || true",
        "if false | cat; then echo a; fi; echo b",
        "if false; then echo a; elif ! true; then echo b; else echo c; fi",
        "i=0; while [ $i -lt 2 ]; do i=$((i + 1)); done; echo $i",
        "until true; do false; done; echo a",
        "printf 'a\\nb\\n' | while read x; do [ $x = a ] && echo $x; done | cat",
        "[ -e missing ] && echo a; echo b",
        "set -e\ntest -e missing && echo a\necho b",
        "if true; then [ -e missing ] && echo a; fi; echo b",
        "echo a | grep -q b && echo c; echo d",
        "command -v missing >/dev/null && echo a; echo \"$(command -v missing)\"",
        "echo $([ -e missing ] && echo a) b",
        "! true; echo a",
        "IFS=0; echo a; IFS=14; yes | head -1",
        "[ -e missing ] && echo a; echo $?",
        "f() { false; return; }; f || echo a",
        "false; case $? in 1) echo a;; esac",
        "false; if [ \"${?}\" = 1 ]; then echo a; fi",
        "if for i in 1; do false; echo a; done | cat; then echo b; fi",
        "false; [ $? = 1 ] && echo a",
        "false; status=$?; echo $status",
        "x=$(false) || x=b; echo $x",
        "set +e; false; echo a",
        "sleep 9 & kill $!; wait $!; echo a",
        "echo a & wait; echo b",
        "f() { [ $1 = a ]; }; if f b; then echo a; fi; f b || echo b",
        "x=1; cd /; set -- a 'b c'; echo $x $PWD $# \"$2\"",
        "set -u; echo 'a;b|c' \"d;$(echo \"e|f\")\" g\\;h | cat # i | false",
        "echo \"`echo 'a' | cat`\" `echo \\`echo b\\``; echo ${x:-'}'} \"${x:-it's}\"",
        "cat <<A <<'B' | cat; echo c\nfalse\nA\n$(false); 'x\nB\necho d",
        "echo $(case a in a) echo b;; esac) $( (echo c) ) $(( (1 + 2) * 3 )) $()",
        "case a in\n b) ;;\n a) echo a; echo b\nesac; echo done fi }",
        "for i in a b\ndo\n echo $i\ndone >out; cat out",
        "trap 'echo bye' EXIT; echo a | cat; exit",
    };
    /* As under a Python parent or a CI runner. */
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < ARRAY_COUNT(scripts); i++) {
        const char *plain = NULL;
        const char *guarded = NULL;
        cr_expect(succeeds("sh", scripts[i], &plain), "plain sh fails: %s", scripts[i]);
        cr_expect(succeeds("/bin/sh", scripts[i], &guarded), "fails: %s", scripts[i]);
        cr_expect_str_eq(guarded, plain, "%s printed %s", scripts[i], guarded);
    }
}

Test(shell_guard, bash_syntax_survives_where_sh_is_bash)
{
    static const char *const scripts[] = {
        "[[ a == a && ( b < c || b == c ) ]] && echo a; true",
        "((1 + 1)); echo a",
        "echo a >file; echo $(<file)",
        "echo a >file; x=$(< file); echo $x",
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < ARRAY_COUNT(scripts); i++) {
        const char *const *guarded =
            shell_guard(WORDS("/bin/sh", "-c", scripts[i]), (struct text_list){0}, &arena);
        const char *output = NULL;
        cr_expect(succeeds("bash", guarded[2], &output), "fails: %s", scripts[i]);
        cr_expect_str_eq(output, "a\n", "%s printed %s", scripts[i], output);
    }
}
