#include "harness/measure/identity.h"
#include "harness/run/session.h"
#include "tests/support/support.h"

/* The first release hashed only bash for `bash -o pipefail s.sh`. */
Test(identity_check, a_resumed_run_keeps_an_identity_that_lacks_its_script)
{
    struct arena arena = {0};
    struct identity_check check = {0};
    struct error error;
    struct record_file files[] = {{.path = "/bin/bash", .sha256 = "aa"},
                                  {.path = "/study/s.sh", .sha256 = "bb"}};
    identity_check_note_narrow(
        &check, &(struct record){.arm = "a", .identity = "aa", .files = files, .file_count = 1});
    struct record record = {.arm = "a", .loaded_hash = "cc", .files = files, .file_count = 2};
    cr_assert(identity_combine((struct record_files){files, 2}, &arena, &record.identity, &error));
    struct record other_arm = record;
    other_arm.arm = "b";

    identity_check_narrow(&check, &record, &arena);
    cr_expect_str_eq(record.identity, "aa");
    cr_assert(record.file_count == 1 && record.loaded.count == 1);
    cr_expect_str_eq(record.loaded.items[0].path, "/study/s.sh");
    identity_check_narrow(&check, &other_arm, &arena);
    cr_expect_eq(other_arm.file_count, 2);
    identity_check_release(&check);
    arena_release(&arena);
}
