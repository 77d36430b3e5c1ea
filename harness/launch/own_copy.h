/* A copy of evenarm that runs behind an `inside` wrapper. The wrapper may enter a container image
 * that lacks evenarm and its libraries, so the copy brings them and its own loader, in a folder
 * below the run folder. */
#ifndef EVENARM_HARNESS_LAUNCH_OWN_COPY_H
#define EVENARM_HARNESS_LAUNCH_OWN_COPY_H

#include "harness/process/words.h"
#include "schemas/util/error.h"

struct own_files {
    const char *program;
    const char *loader; /* NULL if evenarm is linked statically */
    struct text_list libraries;
};

/* Call it before hwloc or PAPI load their plugins, which the copy can do without. */
struct own_files own_copy_list(const char *program, struct arena *arena);

/* False if the file system of `folder` forbids running programs. */
bool own_copy_can_run(const char *folder);

/* Copies the files into `folder`, a "bin", unless they are there. Adds the words that start the
 * copy. */
bool own_copy_add_words(const struct own_files *files, const char *folder, struct words *argv,
                        struct error *error);

#endif
