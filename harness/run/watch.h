/* Private to harness/run: the files that a launch depends on beside those of its identity. */
#ifndef EVENARM_HARNESS_RUN_WATCH_H
#define EVENARM_HARNESS_RUN_WATCH_H

#include "harness/launch/launch.h"
#include "harness/process/words.h"
#include "schemas/util/string_map.h"

#include <sys/stat.h>

/* libraries.c: what each arm loads. The loader logs an arm's first launch in a cell; after each
 * later launch the logged files are only checked. */

struct watched_file {
    const char *path; /* absolute */
    bool of_system;
    struct stat status; /* before it was hashed */
};

struct arm_libraries {
    bool known;
    struct record_files files;    /* with their names for the record */
    struct watched_file *watched; /* by the file's index */
    const char *hash;
};

/* Start from `{0}`, and release `arena` at the end. */
struct libraries {
    const char *cell;           /* the one that the other members describe */
    struct arm_libraries *arms; /* by the arm's index */
    int unit;                   /* of reps, as the pairing rule counts them */
    bool unit_failed;
    int rep;
    bool tracing;    /* the loader logs this rep's launches */
    size_t launches; /* so far, with the warm-ups */
    bool recorded;   /* the last launch was no warm-up */
    bool listed;     /* a unit that counts has the lists in its records */
    struct arena arena;
};

/* Before the launch: has the loader log, if any arm's libraries were not known when the rep began.
 * The log takes time, so all arms of a rep write it or none does. */
void libraries_begin(struct libraries *libraries, struct launch_spec *spec);

/* After it: sets the record's `loaded` and `loaded_hash`. False, with the reason, if a file has
 * changed or the loader ignored a preload. */
bool libraries_end(struct libraries *libraries, const struct launch_spec *spec,
                   struct digests *digests, struct record *record, struct error *why);

/* search_paths.c: the files that a launch's PATH, LD_LIBRARY_PATH and LD_PRELOAD lead to. */

struct file_search {
    const struct environment *environment;
    const char *directory;
    struct digests *digests;
    struct arena *arena;
};

/* Sets `search_path` and `found_sha256` of a file that the launch loaded. */
void search_paths_note(const struct file_search *search, bool is_program, struct record_file *file);

/* False, with the reason, if the variables now lead to other files than a record's `loaded`. */
bool search_paths_check(const struct file_search *search, const char *campaign_folder,
                        struct record_files loaded, struct error *error);

/* inputs.c: the files that the campaign lists under `inputs`, and others that a command names. */

/* What follows `folder` in `path`, if the path lies below it; else NULL. */
const char *path_below(const char *folder, const char *path);

/* Whether two states of a path show that its file was written or replaced. */
bool file_was_written(const struct stat *before, const struct stat *after);

/* The name of an absolute path in a record; see struct record_files. It points into `path`. */
const char *inputs_record_name(const struct campaign *campaign, const char *path);

/* The sorted paths of the arm's `inputs`, in `arena`. An entry that matches no file is bad input.
 */
bool inputs_list(const struct launch_spec *spec, struct arena *arena, struct text_list *list,
                 struct error *error);

/* Lists and hashes them. */
bool inputs_hash(const struct launch_spec *spec, struct digests *digests, struct arena *arena,
                 struct record_files *files, struct error *error);

/* False, with the reason, if one of the record's `inputs` no longer has its hash. */
bool inputs_check(const struct campaign *campaign, const struct record *record,
                  struct digests *digests, struct error *why);

/* The words of a command that may be paths, and the state of each before the launch. */
struct named_files {
    struct text_list paths;
    struct stat *before; /* zeroed for a missing file */
};

struct named_files inputs_find_named(const struct launch_spec *spec, struct arena *arena);

/* Sets the record's `unlisted_inputs`. A file that the launch wrote is added to `outputs`, and
 * those in `outputs` are no inputs. */
void inputs_hash_named(const struct campaign *campaign, struct named_files named,
                       struct string_map *outputs, struct digests *digests, struct arena *arena,
                       struct record *record);

#endif
