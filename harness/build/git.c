#include "harness/build/internal.h"

#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define GITLINK_MODE "160000 "
#define SHA256_COMMIT_LENGTH 64

static bool explain(const char *verb, const struct process_result *result, struct error *error)
{
    SCOPED(buffer_release) struct buffer message = {0};
    buffer_printf(&message, "git %s %s", verb,
                  process_describe(result->end, result->code, result->seconds).text);
    process_quote_text(&message, buffer_text(&result->err));
    return error_set(error, STATUS_INCOMPLETE, "%s", buffer_text(&message));
}

/* `changes` and `output` may be NULL. The output loses its last newline and gains two NULs. */
static bool run_with(struct git git, const char *folder, const char *const *changes,
                     const char *const *words, const char **output)
{
    struct words argv = {.arena = git.arena};
    words_add_all(&argv,
                  WORDS("git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
                        "core.splitIndex=false", "-C", folder));
    words_add_all(&argv, words);
    struct words env = {.arena = git.arena};
    words_add_all(&env,
                  WORDS(GIT_FORGET_REPOSITORY, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"));
    words_add_all(&env, changes);

    struct process_request request = {.argv = argv.list.items, .env = env.list.items};
    SCOPED(process_result_release) struct process_result result = {0};
    if (!process_run(&request, &result, git.error))
        return false;
    if (!process_succeeded(&result))
        return explain(words[0], &result, git.error);
    const char *text = buffer_text(&result.out);
    size_t length = result.out.length - (result.out.length && text[result.out.length - 1] == '\n');
    if (output)
        *output = memcpy(arena_alloc(git.arena, length + 2, 1), text, length);
    return true;
}

static bool run(struct git git, const char *folder, const char *const *words, const char **output)
{
    return run_with(git, folder, NULL, words, output);
}

/* `name` in `folder`, unless it is absolute. */
static const char *join(struct git git, const char *folder, const char *name)
{
    return name[0] == '/' ? name : arena_printf(git.arena, "%s/%s", folder, name);
}

/* Where the repository keeps `name`; with linked worktrees that is not always in .git. */
static const char *find_internal(struct git git, const char *top, const char *name)
{
    const char *path = NULL;
    return run(git, top, WORDS("rev-parse", "--git-path", name), &path) ? join(git, top, path)
                                                                        : NULL;
}

bool git_locate(struct git git, const char *folder, const char **top, const char **prefix)
{
    return run(git, folder, WORDS("rev-parse", "--show-toplevel"), top) &&
           run(git, folder, WORDS("rev-parse", "--show-prefix"), prefix);
}

bool git_resolve(struct git git, const char *top, const char *ref, const char **commit)
{
    const char *peeled = arena_printf(git.arena, "%s^{commit}", ref);
    return run(git, top, WORDS("rev-parse", "--verify", "--quiet", peeled), commit);
}

/* If the name at the start of `ref` is only a remote's branch, that branch; otherwise "". */
static const char *find_remote_branch(struct git git, const char *folder, const char *ref)
{
    const char *name = arena_strndup(git.arena, ref, strcspn(ref, "~^"));
    const char *found = "";
    if (git_resolve(git, folder, name, &found))
        return "";
    const char *pattern = arena_printf(git.arena, "refs/remotes/*/%s", name);
    run(git, folder, WORDS("for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", pattern),
        &found);
    return found;
}

bool builds_check_ref(const char *folder, const char *ref, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct git git = {&arena, error};
    const char *answer = NULL;
    if (git_resolve(git, folder, ref, &answer))
        return true;
    if (!run(git, folder, WORDS("rev-parse", "--is-shallow-repository"), &answer)) {
        error->status = STATUS_BAD_INPUT;
        return false;
    }
    const char *remote = find_remote_branch(git, folder, ref);
    const char *advice = "check the name, or fetch it";
    if (*remote)
        advice = arena_printf(&arena, "did you mean \"%s%s\"?", remote, ref + strcspn(ref, "~^"));
    else if (strcmp(answer, "true") == 0)
        advice = "the clone is shallow, so check the name, or fetch more history and branches "
                 "(in GitHub Actions, with fetch-depth: 0)";
    return error_set(error, STATUS_BAD_INPUT, "%s has no branch, tag or commit \"%s\"; %s", folder,
                     ref, advice);
}

/* Keeps the modification time, which git uses to find stale index entries. A missing file is no
 * error. A NULL `from` is a failure that has set `error` already. */
static bool copy_file(const char *from, const char *to, struct error *error)
{
    struct stat status;
    if (!from)
        return false;
    if (stat(from, &status) != 0)
        return errno == ENOENT || error_errno(error, STATUS_INCOMPLETE, "%s: cannot read", from);
    size_t size = 0;
    SCOPED_FREE char *bytes = file_read(from, 1024 * MEBIBYTE, &size, error);
    if (!bytes || !file_write(to, bytes, size, 0, error))
        return false;
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    return utimensat(AT_FDCWD, to, times, 0) == 0 ||
           error_errno(error, STATUS_INCOMPLETE, "%s: cannot set its time", to);
}

static bool write_line(struct git git, const char *path, const char *line)
{
    const char *text = arena_printf(git.arena, "%s%s", line, *line ? "\n" : "");
    return file_write(path, text, strlen(text), 0, git.error);
}

/* Lets the object store in `folder`/objects read those of the user's repository. */
static bool borrow_objects(struct git git, const char *top, const char *folder)
{
    const char *theirs = find_internal(git, top, "objects");
    const char *info = join(git, folder, "objects/info");
    return theirs && folder_make(info, git.error) &&
           write_line(git, join(git, info, "alternates"), theirs);
}

bool git_diff_working_tree(struct git git, const char *top, const char *commit, const char *scratch)
{
    const char *const env[] = {arena_printf(git.arena, "GIT_INDEX_FILE=%s/index", scratch),
                               arena_printf(git.arena, "GIT_OBJECT_DIRECTORY=%s/objects", scratch),
                               NULL};
    const char *output = arena_printf(git.arena, "--output=%s/patch", scratch);
    const char *dirty = NULL;
    if (!borrow_objects(git, top, scratch) ||
        !copy_file(find_internal(git, top, "index"), join(git, scratch, "index"), git.error) ||
        !run_with(git, top, env, WORDS("add", "--all"), NULL) ||
        !run_with(git, top, env, WORDS("diff", "--name-only", "--ignore-submodules=untracked"),
                  &dirty))
        return false;
    if (*dirty)
        return error_set(git.error, STATUS_BAD_INPUT,
                         "%.*s is a submodule with uncommitted changes, or is being written to; "
                         "commit it, or have git ignore it",
                         (int)strcspn(dirty, "\n"), dirty);
    return run_with(git, top, env,
                    WORDS("diff-index", "--cached", "--binary", "--patch", output, commit), NULL);
}

/* Copies the remote, from which to fetch submodules and the files that a partial clone lacks. */
static bool copy_origin(struct git git, const char *top, const char *copy)
{
    const char *url = NULL;
    const char *promisor = NULL;
    return run(git, top, WORDS("config", "--default", top, "remote.origin.url"), &url) &&
           run(git, top, WORDS("config", "--default", "false", "remote.origin.promisor"),
               &promisor) &&
           run(git, copy, WORDS("config", "remote.origin.url", url), NULL) &&
           run(git, copy, WORDS("config", "remote.origin.promisor", promisor), NULL);
}

static bool init_repository(struct git git, const char *copy, const char *commit)
{
    const char *format = strlen(commit) == SHA256_COMMIT_LENGTH ? "--object-format=sha256" : NULL;
    return folder_make(copy, git.error) &&
           run_with(git, copy, WORDS("GIT_DEFAULT_HASH=sha1", "GIT_DEFAULT_REF_FORMAT=files"),
                    WORDS("init", "--quiet", "--template=", format), NULL);
}

static bool copy_tags(struct git git, const char *top, const char *internals)
{
    const char *tags = NULL;
    return run(git, top, WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
               &tags) &&
           write_line(git, join(git, internals, "packed-refs"), tags);
}

/* Not `git clone`, which leaves behind the commits that a shallow checkout has on no branch. */
bool git_copy(struct git git, const char *top, const char *commit, const char *copy)
{
    const char *internals = join(git, copy, ".git");
    if (!init_repository(git, copy, commit))
        return false;
    if (!borrow_objects(git, top, internals))
        return false;
    if (!copy_file(find_internal(git, top, "shallow"), join(git, internals, "shallow"), git.error))
        return false;
    if (!copy_tags(git, top, internals))
        return false;
    if (!copy_origin(git, top, copy))
        return false;
    return run(git, copy, WORDS("read-tree", "--reset", "-u", commit), NULL) &&
           run(git, copy, WORDS("update-ref", "--no-deref", "HEAD", commit), NULL);
}

bool git_apply(struct git git, const char *copy, const char *patch)
{
    return run(git, copy, WORDS("apply", "--index", "--whitespace=nowarn", patch), NULL);
}

static bool copy_submodule(struct git git, const char *top, const char *copy, const char *path,
                           const char *commit)
{
    const char *theirs = join(git, top, path);
    const char *ours = join(git, copy, path);
    if (file_exists(join(git, theirs, ".git")) &&
        run(git, theirs, WORDS("cat-file", "-e", commit), NULL))
        return git_copy(git, theirs, commit, ours) && git_copy_submodules(git, theirs, ours);
    return run(git, copy, WORDS("submodule", "update", "--init", "--recursive", "--", path), NULL);
}

bool git_copy_submodules(struct git git, const char *top, const char *copy)
{
    const char *entry = NULL;
    if (!run(git, copy, WORDS("ls-files", "--stage", "-z"), &entry))
        return false;
    /* Each entry is "MODE OBJECT STAGE\tPATH". */
    for (; *entry; entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t');
        if (!tab || strncmp(entry, GITLINK_MODE, strlen(GITLINK_MODE)) != 0)
            continue;
        const char *object = entry + strlen(GITLINK_MODE);
        const char *commit = arena_strndup(git.arena, object, strcspn(object, " "));
        if (!copy_submodule(git, top, copy, tab + 1, commit))
            return error_prefix(git.error, "submodule %s", tab + 1);
    }
    return true;
}

bool git_list_files(struct git git, const char *copy, const char **names)
{
    return run(git, copy, WORDS("ls-files", "-z"), names);
}
