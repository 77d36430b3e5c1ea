#include "harness/run/run.h"

#include "collator/compare/stopping.h"
#include "harness/process/interrupt.h"
#include "harness/run/session.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Keeps two runs out of one folder. The kernel holds the lock, so `kill -9` leaves none behind. */
#define LOCK_FILE ".lock"

/* Locks the session's cells, and makes the run folder if need be. It is bad input if another
 * process holds any of them. */
static bool lock_cells(struct session *session, const char *path, struct error *error)
{
    const struct run_options *options = session->options;
    const char *folder = options->folder;
    if (!folder_make(folder, error))
        return false;
    session->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (session->lock < 0)
        return error_errno(error, errno == ENOSPC ? STATUS_INCOMPLETE : STATUS_BAD_INPUT,
                           "%s: cannot write there", folder);
    /* Byte N stands for cell N, and a length of 0 reaches them all. Such a lock works over NFS, and
     * a child does not inherit it. */
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)session->cells.first,
                          .l_len = options->cell ? 1 : 0};
    if (fcntl(session->lock, F_SETLK, &range) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is in use by another run; wait for it, or choose another --out",
                         folder);
    /* Any other failure is a file system without locks. */
    fprintf(options->messages, "warning: %s cannot be locked; let no other run use it now\n",
            folder);
    return true;
}

char *run_default_folder(const char *campaign_path)
{
    const char *slash = strrchr(campaign_path, '/');
    const char *name = slash ? slash + 1 : campaign_path;
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    return string_format("results/%.*s", (int)length, name);
}

static bool build(struct session *session, struct error *error)
{
    struct build_options options = {.run_folder = session->folder->path,
                                    .progress = session->options->messages};
    session->builds = builds_open(session->campaign, options, error);
    session->setting.builds = session->builds;
    if (!session->builds)
        return false;
    if (session->options->prebuilt)
        return builds_check(session->builds, error);
    if (!builds_make(session->builds, error) || !builds_test(session->builds, error))
        return false;
    if (session->options->on_built)
        session->options->on_built(session->options->context, session->builds);
    return true;
}

static void announce(struct session *session, size_t launches)
{
    const struct campaign *campaign = session->campaign;
    SCOPED(buffer_release) struct buffer text = {0};
    size_t cells = session->cells.end - session->cells.first;
    size_t planned = cells * (size_t)campaign->reps * campaign->arm_count;
    /* Selectors have no count yet; the first rep gives it, and then this warning. */
    if (!campaign->needs_expansion)
        stopping_warn_too_few(campaign, &text);
    buffer_printf(&text, "%s: %zu arm%s", campaign->name, campaign->arm_count,
                  text_plural(campaign->arm_count));
    if (cells > 1)
        buffer_printf(&text, " x %zu cells", cells);
    buffer_printf(&text, " x %s%d rep%s", campaign->auto_reps ? "at most " : "", campaign->reps,
                  text_plural((size_t)campaign->reps));
    if (launches < planned)
        buffer_printf(&text, ", resuming after %zu launches", planned - launches);
    struct shape shape = campaign_shape(campaign->arms, &campaign->cells[session->cells.first]);
    /* A program that sizes itself to the machine would quietly run on one thread. */
    if (cells == 1 && !shape.ranks && !shape.threads && shape.pin != PIN_OBSERVE &&
        shape.pin != PIN_NUMA)
        buffer_puts(&text, ", on one core (set threads for more)");
    progress_line_message(&session->progress.line, "%s", buffer_text(&text));
}

static bool run_cells(struct session *session, struct error *error)
{
    bool ran = true;
    for (size_t cell = session->cells.first;
         ran && cell < session->cells.end && session->outcome->end == RUN_FINISHED; cell++)
        ran = session_run_cell(session, cell, error);
    progress_line_clear(&session->progress.line);
    struct error later;
    return session_end_allocation(session, ran ? error : &later) && ran;
}

static bool measure(struct session *session, struct error *error)
{
    const struct campaign *campaign = session->campaign;
    size_t launches = 0;
    if (!session_load_earlier(session, error))
        return false;
    for (size_t cell = 0; cell < campaign->cell_count; cell++)
        launches += (size_t)session_reps_left(session, cell) * campaign->arm_count;
    if (launches == 0) {
        fprintf(session->options->messages, "%s: every rep is already in %s\n", campaign->name,
                session->options->folder);
        return true;
    }
    if (!build(session, error) || !session_begin_allocation(session, error))
        return false;
    session->progress = (struct run_progress){
        .line = progress_line_start(session->options->messages),
        .open_ended = campaign->auto_reps,
        .total = launches,
        .began = clock_seconds(),
    };
    announce(session, launches);
    return run_cells(session, error);
}

static bool is_new(const struct run_options *options, struct arena *arena)
{
    return !file_exists(arena_printf(arena, "%s/run.json", options->folder));
}

/* Called after the run folder is made, since the paths may lie inside it. */
static bool check_destinations(struct text_list paths, struct error *error)
{
    for (size_t i = 0; i < paths.count; i++)
        if (paths.items[i] && !file_check_output(paths.items[i], error))
            return false;
    return true;
}

static bool open_and_measure(struct session *session, struct error *error)
{
    const struct run_options *options = session->options;
    const char *lock_path = arena_printf(&session->arena, "%s/" LOCK_FILE, options->folder);
    if (!lock_cells(session, lock_path, error))
        return false;
    /* A job measures what was checked when it was submitted. */
    if (!options->prebuilt && !run_check_current(options, false, error))
        return false;
    session->folder = run_folder_create(options->folder, session->campaign, error);
    if (!session->folder) {
        /* Leave no lock file in a folder that turned out not to be a run's. */
        if (is_new(options, &session->arena))
            unlink(lock_path);
        return false;
    }
    session->setting.run_folder = session->folder->path;
    return check_destinations(options->destinations, error) &&
           run_store_predictions(options->predictions, session->folder->path, error) &&
           measure(session, error);
}

bool run_campaign(const struct run_options *options, struct run_outcome *outcome,
                  struct error *error)
{
    *outcome = (struct run_outcome){0};
    struct session session = {
        .options = options, .campaign = options->campaign, .outcome = outcome, .lock = -1};
    session.warnings.arena = &session.arena;
    sigset_t previous;
    interrupt_hold(&previous);
    bool ran = run_options_cells(options, &session.cells, error) &&
               launch_setting_init(&session.setting, options->campaign, options->site,
                                   &session.arena, error) &&
               launch_setting_load_modules(&session.setting, &session.arena, error) &&
               (!is_new(options, &session.arena) || run_check_programs(&session.setting, error)) &&
               open_and_measure(&session, error);
    /* Stop the meter before unlocking, so that no launch of this run overlaps the next run. */
    host_context_destroy(session.host_context);
    if (session.lock >= 0)
        close(session.lock);
    if (interrupt_pending())
        outcome->end = RUN_INTERRUPTED;
    ran |= outcome->end == RUN_INTERRUPTED && session.folder;
    identity_check_release(&session.identity_check);
    arena_release(&session.libraries.arena);
    string_map_release(&session.outputs);
    pairing_destroy(session.earlier);
    builds_destroy(session.builds);
    run_folder_destroy(session.folder);
    arena_release(&session.arena);
    interrupt_clear();
    interrupt_release(&previous);
    return ran;
}
