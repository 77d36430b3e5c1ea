#include "harness/measure/world.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The reporter is carried in this program, so that it reaches every host and container that a rank
 * does. */
__asm__(".pushsection .rodata\n"
        ".globl world_reporter_bytes, world_reporter_bytes_end\n"
        ".hidden world_reporter_bytes, world_reporter_bytes_end\n"
        "world_reporter_bytes: .incbin \"" WORLD_REPORTER_FILE "\"\n"
        "world_reporter_bytes_end:\n"
        ".popsection");
extern const char world_reporter_bytes[];
extern const char world_reporter_bytes_end[];

bool world_reporter_begin(struct world_reporter *reporter, struct environment *environment,
                          struct error *error)
{
    reporter->library = memfd_create("evenarm-world-reporter", MFD_CLOEXEC);
    reporter->sizes = memfd_create("evenarm-world-sizes", MFD_CLOEXEC);
    size_t length = (uintptr_t)world_reporter_bytes_end - (uintptr_t)world_reporter_bytes;
    SCOPED_FREE char *own = realpath("/proc/self", NULL);
    if (!own || reporter->library < 0 || reporter->sizes < 0 ||
        !file_write_all(reporter->library, world_reporter_bytes, length))
        return error_errno(error, STATUS_INCOMPLETE, "cannot prepare the check of the MPI world");
    SCOPED_FREE char *library = string_format("%s/fd/%d", own, reporter->library);
    environment_append(environment, "LD_PRELOAD", library);
    /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
    environment_append(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    environment_set(environment, WORLD_REPORTER_VARIABLE, "%s/fd/%d", own, reporter->sizes);
    return true;
}

int world_reporter_end(struct world_reporter *reporter)
{
    int largest = 0;
    int size = 0;
    while (reporter->sizes >= 0 && read(reporter->sizes, &size, sizeof size) == sizeof size)
        largest = size > largest ? size : largest;
    if (reporter->library >= 0)
        close(reporter->library);
    if (reporter->sizes >= 0)
        close(reporter->sizes);
    return largest;
}

bool world_reporter_is_library(const char *name)
{
    return fnmatch("/proc/[0-9]*/fd/[0-9]*", name, FNM_PATHNAME) == 0;
}
