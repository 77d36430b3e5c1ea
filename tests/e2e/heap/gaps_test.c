/* Programs of which the heap ledger can say little or nothing. */
#include "tests/e2e/heap/ledgers.h"

#include <stdlib.h>

TestSuite(heap_gaps, .init = scratch_enter, .fini = scratch_leave);

static void expect_gap(const char *command, const char *words)
{
    const struct record *record = ledgers_take(test_format("command: %s", command));
    cr_assert_not_null(record->heap.gap, "%s", command);
    expect_contains(record->heap.gap, words);
}

Test(heap_gaps, a_program_without_the_library_gives_no_figures)
{
    scratch_write("empty.c", "int main(void) {return 0;}\n");
    scratch_write("start.sh", "cat /dev/null\n./static\n");
    expect_status(shell("cc -static empty.c -o static && cc empty.c -o dynamic"), 0);
    expect_gap("[./static]", "static is linked statically");
    expect_gap("[sh, start.sh]", "static is linked statically");
    expect_gap("[env, -i, ./dynamic]", "dynamic did not load the ledger's library");
    expect_gap("[sh, -c, ':']", "no program other than a shell");
    struct outcome outcome = shell("evenarm ab --heap --reps 1 ./dynamic ./static");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "arm \"B\" has no heap ledger");
}

Test(heap_gaps, an_allocator_of_the_programs_own_gives_no_figures)
{
    scratch_write("pool.c", "static char pool[1 << 20]; static unsigned long used;\n"
                            "void *malloc(unsigned long n) {return pool + (used += n + 16) - n;}\n"
                            "void free(void *p) {}\n");
    scratch_write("user.c", "#include <stdlib.h>\nvoid *(*get)(size_t);\n"
                            "int main(void) {get = malloc; return !get(96);}\n");
    expect_status(shell("cc user.c pool.c -o inside && cc -shared -fPIC pool.c -o pool.so &&"
                        "cc user.c ./pool.so -o linked && cc -fno-pie -no-pie user.c -o plain"),
                  0);
    expect_gap("[./inside]", "inside brings its own allocator, in inside");
    expect_gap("[./linked]", "linked brings its own allocator, in pool.so");
#ifdef __SANITIZE_ADDRESS__
    expect_status(shell("cc -fsanitize=address user.c -o sanitized"), 0);
    expect_gap("[env, LSAN_OPTIONS=detect_leaks=0, ./sanitized]",
               "sanitized brings its own allocator");
#endif
    cr_expect_eq(ledgers_bytes(ledgers_take("command: [./plain]"), "main"), 96);
}

Test(heap_gaps, missing_symbols_and_unseen_memory_and_death_are_stated)
{
    cr_assert_eq(setenv("TMPDIR", "temporary", 1), 0);
    expect_status(shell("mkdir temporary"), 0);
    ledgers_build("cc -s -pthread -Wl,--no-as-needed -ldl", "forms.c");
    const struct record *record = ledgers_take("command: [./program, forms]");
    const struct heap_site *largest = record->heap.sites;
    cr_expect(!largest->function && largest->offset && largest->bytes == 3 << 20);
    expect_contains(scratch_read("verdict.json"), "found no symbols in program");

    record = ledgers_take("command: [./program, image]");
    cr_expect_geq(launches_metric(record, "heap_unexplained_bytes"), 200 << 20);
    expect_contains(scratch_read("verdict.json"), "is not in its heap ledger");

    expect_gap("[./program, dies]", "its extra launch did not succeed");
    expect_status(shell("rmdir temporary"), 0);
}
