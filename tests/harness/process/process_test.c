#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "tests/support/support.h"

#include <stdlib.h>

TestSuite(process, .init = scratch_enter, .fini = scratch_leave);

#define SCRIPT(text) ((const char *[]){"sh", "-c", text, NULL})

Test(process, gets_its_folder_and_variables_and_is_captured)
{
    struct error error;
    char *output = NULL;
    scratch_write("sub/file", "here ");
    setenv("GONE", "still", 1);
    struct process_request request = {.argv = SCRIPT("cat file; echo $NEW$GONE; echo noise >&2"),
                                      .folder = "sub",
                                      .env = (const char *[]){"NEW=new", "GONE", NULL}};
    cr_assert(process_check(&request, STATUS_FAILED, &output, &error), "%s", error.message);
    cr_expect_str_eq(output, "here new\n");
    free(output);
}

Test(process, a_failure_quotes_the_last_lines_without_control_characters)
{
    struct error error;
    struct process_request request = {.argv = SCRIPT("seq 100; printf '\\033[2J'; exit 3"),
                                      .log = "log"};
    cr_assert(!process_check(&request, STATUS_FAILED, NULL, &error));
    cr_expect_eq(error.status, STATUS_FAILED);
    expect_contains(error.message, "exited with code 3; its output is in log\n    94\n");
    expect_lacks(error.message, "\033");
    request.argv = (const char *[]){"no-such-program", NULL};
    cr_assert(!process_check(&request, STATUS_FAILED, NULL, &error));
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
}

Test(process, a_timeout_ends_it)
{
    struct error error;
    struct process_result result;
    struct process_request request = {.argv = SCRIPT("sleep 99"), .timeout_seconds = 0.05};
    cr_assert(process_run(&request, &result, &error));
    cr_expect_eq(result.end, PROCESS_TIMED_OUT);
    process_result_release(&result);
}

Test(process, an_interrupt_kills_its_tree_and_stays_pending)
{
    struct error error;
    struct process_result result;
    sigset_t previous;
    interrupt_hold(&previous);
    struct process_request request = {
        .argv = SCRIPT("setsid sleep 99 & echo $! > pid; kill $PPID; wait")};
    cr_assert(process_run(&request, &result, &error));
    cr_expect(result.end == PROCESS_INTERRUPTED && interrupt_pending());
    interrupt_clear();
    interrupt_release(&previous);
    process_result_release(&result);
    expect_status(shell("timeout 20 sh -c 'while grep -q \"^State:.[^Z]\" /proc/$(cat pid)/status; "
                        "do sleep 0.01; done'"),
                  0);
}

Test(process, a_server_left_behind_does_not_hold_it_up)
{
    struct error error;
    char *output = NULL;
    struct process_request request = {.argv = SCRIPT("sleep 99 & echo $!")};
    cr_assert(process_check(&request, STATUS_FAILED, &output, &error), "%s", error.message);
    expect_status(shell("kill %s", output), 0);
    free(output);
}

#define RULE "--------------------------------------------------------------------------\\n"

Test(process, a_launchers_notices_give_way_to_the_programs_last_words)
{
    expect_status(
        shell("printf -- 'Step 1\\nERROR: Unknown command\\n' > out\n"
              "printf -- 'slow network\\n' > err\n"
              "for i in $(seq 99); do printf -- '" RULE "MPI_ABORT was invoked\\n" RULE
              "\\0'; done >> err\n"
              "echo '[n1:7] 1 more process has sent help message help-mpi-api.txt' >> err\n"
              "echo 'srun: error: n1: task 0: Exited with exit code 1' >> err"),
        0);
    struct buffer quote = {0};
    process_quote_file(&quote, "err");
    cr_expect_str_eq(buffer_text(&quote), "\n    slow network");
    cr_expect(process_explains_on_stdout("out", "err"));
    cr_expect(!process_explains_on_stdout("err", "out"));
    buffer_clear(&quote);
    scratch_write("err", "srun: error: Unable to create step\n");
    process_quote_file(&quote, "err");
    cr_expect_str_eq(buffer_text(&quote), "\n    srun: error: Unable to create step");
    buffer_release(&quote);
}
