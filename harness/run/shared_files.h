/* Finds a file that two arms both write, which they must not when they are interleaved. The arms
 * are launched one at a time while inotify watches the folders that they are likely to write in:
 * their working directories with subfolders, the temporary folder, and the folder of each file that
 * a command names. */
#ifndef EVENARM_HARNESS_RUN_SHARED_FILES_H
#define EVENARM_HARNESS_RUN_SHARED_FILES_H

#include "harness/launch/launch.h"

struct shared_files;

/* `specs` has one for each arm. Free the result with shared_files_destroy(). */
struct shared_files *shared_files_create(const struct launch_spec *specs, size_t count);
void shared_files_destroy(struct shared_files *files);

/* Takes the files written since the last call to be `arm`'s. After shared_files_repeat(), it
 * is false, with the reason, if two arms wrote one file both before and since. */
bool shared_files_note(struct shared_files *files, const char *arm, struct error *why);

/* inotify does not say who wrote, and another program's file can span two launches. So if two arms
 * seem to share a file, this returns true, and each arm must be launched and noted again. */
bool shared_files_repeat(struct shared_files *files);

/* Whether some folder could not be watched, or some write went unseen. */
bool shared_files_missed_any(const struct shared_files *files);

#endif
