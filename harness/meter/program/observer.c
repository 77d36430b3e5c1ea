#include "harness/meter/program/internal.h"

#include "schemas/util/array.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    WATCHED_PROCESS_LIMIT = 256, /* each takes a descriptor */
    SAMPLES_TO_JUDGE = 4,
};

void observer_init(struct observer *observer)
{
    *observer = (struct observer){.notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                                  .tree = {.root = getpid()}};
    /* The first update reads every process, so it is done here, outside any launch. */
    tree_update(&observer->tree);
}

void observer_release(struct observer *observer)
{
    if (observer->notifier >= 0)
        close(observer->notifier);
    tree_release(&observer->tree);
    free(observer->thread_ids.items);
    free(observer->threads);
    free(observer->processes);
    free(observer->groups);
}

void observer_begin(struct observer *observer, bool spares_inotify)
{
    if (spares_inotify && observer->notifier >= 0) {
        close(observer->notifier);
        observer->notifier = -1;
    }
    observer->thread_count = observer->group_count = observer->tree.descendants.count = 0;
    observer->samples = 0;
    observer->sampled_age = observer->crowded_time = 0;
    observer->first_watch = -1;
    observer->peak_bytes = 0;
    observer->reset = observer->unwatched = false;
}

/* The folder is watched, since only root may watch clear_refs itself, which nobody can read. */
void observer_watch_self(struct observer *observer)
{
    if (observer->notifier < 0)
        return;
    observer->first_watch = inotify_add_watch(observer->notifier, "/proc/self", IN_MODIFY);
    observer->unwatched = observer->first_watch < 0;
}

/* Past the limit, new affinities widen the last group. False when memory is short. */
static bool find_group(struct observer *observer, const struct cpus *cpus, size_t *group)
{
    for (*group = 0; *group < observer->group_count; ++*group)
        if (cpus_equal(&observer->groups[*group].cpus, cpus))
            return true;
    if (observer->group_count == METER_GROUP_LIMIT) {
        cpus_add_all(&observer->groups[--*group].cpus, cpus);
        return true;
    }
    if (!ARRAY_RESERVE(observer->groups, observer->group_capacity, *group + 1))
        return false;
    observer->groups[observer->group_count++] = (struct meter_group){.cpus = *cpus};
    return true;
}

void observer_note_thread(struct observer *observer, pid_t thread, struct cpus *all)
{
    struct cpus cpus;
    size_t group = 0;
    if (!cpus_of_thread(thread, &cpus) || !find_group(observer, &cpus, &group) ||
        !ARRAY_RESERVE(observer->threads, observer->thread_capacity, observer->thread_count + 1))
        return;
    cpus_add_all(all, &cpus);
    size_t i = 0;
    while (i < observer->thread_count && observer->threads[i].id != thread)
        i++;
    if (i < observer->thread_count)
        observer->groups[observer->threads[i].group].threads--;
    else
        observer->thread_count++;
    observer->threads[i] = (struct observed_thread){thread, group, observer->samples};
    observer->groups[group].threads++;
}

static void note_peak(struct observer *observer, pid_t process)
{
    char text[4096];
    if (!tree_read_file(process, "status", text, sizeof text))
        return;
    int64_t bytes = tree_find_kibibytes(text, "\nVmHWM:") * 1024;
    if (bytes > observer->peak_bytes)
        observer->peak_bytes = bytes;
}

static void watch_process(struct observer *observer, pid_t process)
{
    for (size_t i = 0; i < observer->process_count; i++) {
        if (observer->processes[i].id == process) {
            observer->processes[i].sample = observer->samples;
            return;
        }
    }
    if (observer->process_count == WATCHED_PROCESS_LIMIT ||
        !ARRAY_RESERVE(observer->processes, observer->process_capacity,
                       observer->process_count + 1)) {
        observer->unwatched = true;
        return;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d", process);
    int folder = open(path, (observer->notifier < 0 ? O_RDONLY : O_PATH) | O_CLOEXEC);
    if (folder >= 0 && observer->notifier < 0)
        observer->unwatched |= fcntl(folder, F_NOTIFY, DN_MODIFY) != 0;
    if (folder >= 0)
        observer->processes[observer->process_count++] = (struct observed_process){
            process, folder, inotify_add_watch(observer->notifier, path, IN_MODIFY),
            observer->samples};
}

void observer_watch_child(struct observer *observer, pid_t child)
{
    if (observer->notifier < 0)
        watch_process(observer, child);
}

/* dnotify sends SIGIO, which the meter keeps blocked. */
static bool take_dnotify_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGIO);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGIO;
}

/* Drops the threads and processes that the current sample did not see. */
static void forget_ended(struct observer *observer)
{
    size_t kept = 0;
    for (size_t i = 0; i < observer->thread_count; i++)
        if (observer->threads[i].sample == observer->samples)
            observer->threads[kept++] = observer->threads[i];
    observer->thread_count = kept;
    kept = 0;
    for (size_t i = 0; i < observer->process_count; i++) {
        struct observed_process process = observer->processes[i];
        if (process.sample == observer->samples) {
            observer->processes[kept++] = process;
        } else {
            inotify_rm_watch(observer->notifier, process.watch);
            close(process.folder);
        }
    }
    observer->process_count = kept;
}

/* Samples one process, and returns how many of its threads are runnable. */
static int note_process(struct observer *observer, pid_t process, struct cpus *all)
{
    int runnable = 0;
    watch_process(observer, process);
    note_peak(observer, process);
    tree_list_threads(process, &observer->thread_ids);
    for (size_t i = 0; i < observer->thread_ids.count; i++) {
        pid_t thread = observer->thread_ids.items[i];
        pid_t parent = 0;
        char state = 0;
        observer_note_thread(observer, thread, all);
        runnable += tree_read_state(process, thread, &state, &parent) && state == 'R';
    }
    return runnable;
}

void observer_sample(struct observer *observer, int64_t age, int stopped_runnable)
{
    struct cpus all = {0};
    int runnable = stopped_runnable;
    observer->samples++;
    tree_update(&observer->tree);
    for (size_t i = 0; i < observer->tree.descendants.count; i++)
        runnable += note_process(observer, observer->tree.descendants.items[i], &all);
    if (runnable > cpus_count(&all))
        observer->crowded_time += age - observer->sampled_age;
    observer->sampled_age = age;
    forget_ended(observer);
}

void observer_take_events(struct observer *observer)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t got = 1; got > 0;) {
        got = read(observer->notifier, events, sizeof events);
        for (ssize_t offset = 0; offset < got;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + offset);
            observer->reset |= event->len && strcmp(event->name, "clear_refs") == 0;
            observer->unwatched |= (event->mask & IN_Q_OVERFLOW) != 0;
            offset += (ssize_t)(sizeof *event + event->len);
        }
    }
}

void observer_end(struct observer *observer, struct meter_reading *reading)
{
    reading->crowded =
        observer->samples >= SAMPLES_TO_JUDGE && observer->crowded_time * 2 > observer->sampled_age;
    observer->samples++;
    forget_ended(observer);
    if (observer->first_watch >= 0)
        inotify_rm_watch(observer->notifier, observer->first_watch);
    observer_take_events(observer);
    if (observer->notifier < 0)
        observer->unwatched |= take_dnotify_signal();
    /* Without a watch, a reset shows only as a final peak far below a sampled one. The margin
     * allows for the kernel's per-CPU batching, which makes the two readings differ. */
    bool fell = observer->peak_bytes > 2 * reading->peak_bytes + (8 << 20);
    reading->peak_reset = observer->reset || (observer->unwatched && fell);
    reading->peak_unwatched = observer->unwatched;
    if (observer->peak_bytes > reading->peak_bytes && (reading->peak_reset || fell))
        reading->peak_bytes = observer->peak_bytes;
    reading->group_count = 0;
    for (size_t i = 0; i < observer->group_count; i++)
        if (observer->groups[i].threads > 0)
            observer->groups[reading->group_count++] = observer->groups[i];
}
