/* What the heap ledger counts, and how it names it. */
#include "tests/e2e/heap/ledgers.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(heap_sites, .init = scratch_enter, .fini = scratch_leave);

static const struct heap_site *find(const struct record *record, const char *function)
{
    size_t i = 0;
    while (i < record->heap.site_count && !text_equal(record->heap.sites[i].function, function))
        i++;
    cr_assert_lt(i, record->heap.site_count, "no site in %s", function);
    return &record->heap.sites[i];
}

static void expect_halo(const struct record *record)
{
    const struct heap_site *table = ledgers_marked(record, "halo.c", "table");
    cr_expect_str_eq(table->function, "halo_create");
    cr_expect_str_eq(table->object, "program");
    expect_contains(table->callers, "main (halo.c:");
    cr_expect(table->bytes == 128 && table->total_bytes == 256 && !table->in_mpi);
    cr_expect_eq(ledgers_marked(record, "halo.c", "data")->total_bytes, 256 << 20);
    const struct heap_site *window = ledgers_marked(record, "halo.c", "window");
    cr_expect(window->most_bytes >= 1000 && !window->in_mpi);
    cr_expect_eq(ledgers_marked(record, "halo.c", "mapped")->most_bytes, 3000);
    int64_t in_mpi = 0;
    for (size_t i = 0; i < record->heap.site_count; i++)
        in_mpi += record->heap.sites[i].in_mpi ? record->heap.sites[i].total_bytes : 0;
    int64_t others = record->per_rank[0].heap_peak_bytes + record->per_rank[1].heap_peak_bytes -
                     in_mpi - (256 << 20) - 256;
    cr_expect(in_mpi > 0 && others >= 0 && others < in_mpi, "%lld", (long long)others);
}

Test(heap_sites, a_table_behind_a_wrapper_is_named_under_openmpi)
{
    ledgers_build("mpicc -g -O2", "halo.c");
    expect_halo(ledgers_take("command: [./program]\nranks: 2"));
}

/* Under MPICH, evenarm's own check of the MPI world makes requests, which are not the program's. */
Test(heap_sites, a_table_behind_a_wrapper_is_named_under_mpich)
{
    ledgers_build("mpicc.mpich -g -O2", "halo.c");
    scratch_write("mpirun", "#!/bin/sh\nexec mpirun.mpich \"$@\"\n");
    expect_status(shell("mkdir bin && chmod +x mpirun && mv mpirun bin"), 0);
    cr_assert_eq(setenv("PATH",
                        test_format("%s/bin:%s", shell("printf %%s \"$PWD\"").out, getenv("PATH")),
                        1),
                 0);
    const struct record *record = ledgers_take("command: [./program]\nranks: 2");
    expect_halo(record);
    for (size_t i = 0; i < record->heap.site_count; i++) {
        const struct heap_site *site = &record->heap.sites[i];
        cr_expect(site->in_mpi || !site->object || !isdigit(*site->object), "%s", site->object);
    }
}

Test(heap_sites, cpp_containers_and_new_are_named_by_their_user)
{
    static const char *const compilers[] = {"g++ -std=c++17 -g", "g++ -std=c++17 -g -O2"};
    for (size_t i = 0; i < 2; i++) {
        ledgers_build(compilers[i], "halo.cpp");
        const struct record *record = ledgers_take("command: [./program]");
        const struct heap_site *table = ledgers_marked(record, "halo.cpp", "table");
        cr_expect_str_eq(table->function, "solver::Halo::create");
        cr_expect_eq(table->bytes, 256);
        cr_expect_eq(record->warnings.count, 0);
        cr_expect_eq(ledgers_marked(record, "halo.cpp", "data")->bytes, 8000);
    }
}

Test(heap_sites, fortran_allocate_is_named_by_its_line)
{
    ledgers_build("gfortran -g -O1", "halo.f90");
    const struct record *record = ledgers_take("command: [./program]");
    const struct heap_site *table = ledgers_marked(record, "halo.f90", "table");
    cr_expect_str_eq(table->function, "halo_create");
    cr_expect_eq(table->most_bytes, 256);
    cr_expect_eq(ledgers_marked(record, "halo.f90", "data")->most_bytes, 8000);
}

Test(heap_sites, every_form_of_request_is_counted_to_the_byte)
{
    ledgers_build("cc -g -pthread -fno-builtin -Wl,--no-as-needed -ldl", "forms.c");
    const struct record *record = ledgers_take("command: './program forms | cat > /dev/null'");
    int64_t page = getpagesize();
    cr_expect_eq(ledgers_bytes(record, "aligned"), 1111640);
    cr_expect_eq(ledgers_bytes(record, "resized"), 5077);
    cr_expect_eq(ledgers_bytes(record, "mapped"), 5 * page + 1);
    cr_expect_eq(ledgers_bytes(record, "pooled"), 5003);
    cr_expect_eq(ledgers_bytes(record, "tree"), 8 * 2047);
    cr_expect(find(record, "passing")->bytes == 0 &&
              find(record, "passing")->most_bytes == 1 << 20);
    cr_expect_eq(record->per_rank->heap_peak_bytes,
                 1111640 + 5077 + 5 * page + 1 + 5003 + 8 * 2047 + (3 << 20));
    cr_expect_lt(record->heap.site_count, 40);

    cr_expect_eq(ledgers_bytes(ledgers_take("command: [./program, threads]"), "churn"), 4000);

    record = ledgers_take("command: [./program, fork]");
    cr_expect_eq(record->per_rank->heap_peak_bytes, 8000);
    cr_expect(find(record, "in_child")->bytes == 0 && find(record, "in_child")->most_bytes == 777);
}

/* The second library takes the addresses of the first. */
Test(heap_sites, libraries_that_are_loaded_later_keep_their_names)
{
    ledgers_build("cc -g -pthread -Wl,--no-as-needed -ldl", "forms.c");
    scratch_write("plugin.c",
                  "#include <stdlib.h>\nvoid *kept;\nvoid NAME(void) {kept = malloc(SIZE);}\n");
    expect_status(shell("cc -g -shared -fPIC -DNAME=one -DSIZE=100 plugin.c -o one.so &&"
                        "cc -g -shared -fPIC -DNAME=two -DSIZE=200 plugin.c -o two.so"),
                  0);
    const struct record *record =
        ledgers_take("command: [./program, plugins, ./one.so, one, ./two.so, two]");
    cr_expect(ledgers_bytes(record, "one") == 100 && ledgers_bytes(record, "two") == 200);
    cr_expect_str_eq(find(record, "two")->object, "two.so");

    scratch_write("user.py", "import ctypes\nctypes.CDLL('./two.so').two()\n"
                             "small = [i + 0.5 for i in range(54321)]\n");
    record = ledgers_take("command: [/usr/bin/python3, -S, user.py]");
    cr_expect_eq(find(record, "two")->most_bytes, 200);
    /* A float takes 24 bytes, and the interpreter has up to 100 of them to use again. */
    bool has_floats = false;
    for (size_t i = 0; i < record->heap.site_count; i++)
        has_floats |= llabs(record->heap.sites[i].most_bytes - 24LL * 54321) <= 24LL * 100;
    cr_expect(has_floats);
}

Test(heap_sites, two_builds_share_their_sites_and_no_timed_launch_has_the_library)
{
    ledgers_build("g++ -std=c++17 -g", "halo.cpp");
    expect_status(shell("sed -i 's/argc + 3/argc + 1/; s/1000/1001/' halo.cpp &&"
                        "g++ -std=c++17 -g -O2 halo.cpp -o other"),
                  0);
    expect_status(
        launches_run("reps: 1\nheap: true\n"
                     "command: 'echo {arm} ${LD_PRELOAD:+ledger} >> order; ./{arm}'\n"
                     "arms: [{name: program}, {name: other}]\n"
                     "assert:\n"
                     "  - holds: other.sites_freed_bytes == 128 and other.sites_grown_bytes == 8\n"
                     "  - holds: program.heap_peak_bytes - other.heap_peak_bytes == 120\n"),
        0);
    expect_contains(shell("evenarm collate out --format csv --table sites").out,
                    "other,-128,256,128,solver::Halo::create (halo.cpp:");
    expect_contains(shell("evenarm collate out").out, "Allocation sites");
    cr_expect_str_eq(scratch_read("order"), "program\nother\nprogram ledger\nother ledger\n");
}
