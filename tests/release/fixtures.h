/* What the programs of the released commit wrote. The script `remake` in its folder makes it. */
#ifndef EVENARM_TESTS_RELEASE_FIXTURES_H
#define EVENARM_TESTS_RELEASE_FIXTURES_H

#include "tests/support/support.h"

#define RELEASE TEST_SOURCE_DIR "/tests/release/1462f9e"

/* For `.init`: enters a scratch folder that holds the released run folders and their campaigns. */
static inline void study_enter(void)
{
    scratch_enter();
    expect_status(shell("tar --extract --no-same-owner --file '%s'", RELEASE "/study.tar.xz"), 0);
}

#endif
