#include "harness/meter/program/turns.h"

#include "harness/meter/protocol.h"
#include "harness/meter/turn_protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

/* A thread stops only when its system call returns, and freeing much memory takes seconds. */
#define STOP_PATIENCE (30 * SECOND)
/* A blocked thread may be waiting for a process that is stopped too, such as a FUSE server. */
#define BLOCKED_PATIENCE SECOND
#define STOP_POLL_NANOSECONDS 20000

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static bool await_turn(const struct turn_taker *taker)
{
    struct pollfd polled[] = {{.fd = taker->socket, .events = POLLIN},
                              {.fd = taker->owner, .events = POLLIN}};
    while (poll(polled, 2, -1) < 0 && errno == EINTR)
        continue;
    char request = 0;
    errno = ECONNRESET;
    return !polled[1].revents && meter_receive(taker->socket, &request, 1);
}

bool turn_taker_join(struct turn_taker *taker, const char *name)
{
    if (!name[0])
        return true;
    struct sockaddr_un address = turn_address(name);
    taker->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (taker->socket < 0)
        return false;
    if (connect(taker->socket, (struct sockaddr *)&address, sizeof address) != 0)
        return false;
    return await_turn(taker);
}

void turn_taker_leave(struct turn_taker *taker)
{
    if (taker->socket >= 0)
        close(taker->socket);
    taker->socket = -1;
}

struct thread_states {
    int runnable;
    bool any_blocked;   /* in the kernel, as for a disk or a file's lock */
    bool any_finishing; /* blocked in a call that it will finish before it stops */
};

static bool has_child(const struct tree *tree, pid_t process)
{
    for (size_t i = 0; i < tree->descendants.count; i++) {
        char state = 0;
        pid_t parent = 0;
        tree_read_state(tree->descendants.items[i], tree->descendants.items[i], &state, &parent);
        if (parent == process)
            return true;
    }
    return false;
}

static struct thread_states read_states(const struct tree *tree)
{
    struct thread_states states = {0};
    struct pid_list threads = {0};
    for (size_t i = 0; i < tree->descendants.count; i++) {
        tree_list_threads(tree->descendants.items[i], &threads);
        for (size_t j = 0; j < threads.count; j++) {
            char state = 0;
            pid_t parent = 0;
            tree_read_state(tree->descendants.items[i], threads.items[j], &state, &parent);
            states.runnable += state == 'R';
            states.any_blocked |= state == 'D';
            /* The caller of vfork() stays blocked for as long as its child is stopped. */
            if (state == 'D' && !has_child(tree, tree->descendants.items[i]))
                states.any_finishing = true;
        }
    }
    free(threads.items);
    return states;
}

/* The program is running meanwhile, so /proc is searched for new processes only if necessary. */
static struct thread_states probe(struct tree *tree)
{
    struct thread_states states = read_states(tree);
    if (!states.runnable) {
        tree_update(tree);
        states = read_states(tree);
    }
    return states;
}

/* The signal to the group also reaches processes that the tree does not list yet, and the others
 * reach those that left the group. False if a process may not be signalled. */
static bool signal_all(const struct tree *tree, pid_t child, int signal)
{
    bool permitted = true;
    kill(-child, signal);
    for (size_t i = 0; i < tree->descendants.count; i++)
        permitted &= kill(tree->descendants.items[i], signal) == 0 || errno != EPERM;
    return permitted;
}

/* Returns once no thread runs or has a system call to finish. `*stopped` is the last time at which
 * one did. */
static bool stop_all(struct tree *tree, pid_t child, int64_t *stopped)
{
    signal_all(tree, child, SIGSTOP);
    *stopped = now();
    int64_t busy = *stopped;
    for (int64_t deadline = *stopped + STOP_PATIENCE; now() < deadline;) {
        /* Sleeping lets threads on this CPU take their signal. */
        nanosleep(&(struct timespec){.tv_nsec = STOP_POLL_NANOSECONDS}, NULL);
        tree_update(tree);
        if (!signal_all(tree, child, SIGSTOP))
            return false;
        int64_t looked = now();
        struct thread_states states = read_states(tree);
        if (!states.runnable && !states.any_finishing) {
            *stopped = busy;
            return true;
        }
        busy = looked;
        if (states.runnable)
            *stopped = looked;
        else if (looked > *stopped + BLOCKED_PATIENCE)
            return true;
    }
    return false;
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

int64_t turn_taker_resume(struct turn_taker *taker, pid_t child)
{
    if (!meter_send(taker->socket, &taker->stop_answer, 1) || !await_turn(taker))
        return -1;
    /* A program that was already exiting did not stop, so its time needs no correction. */
    int64_t paused = now() - taker->stopped;
    if (has_ended(child))
        paused = 0;
    signal_all(taker->tree, child, SIGCONT);
    return paused;
}

enum turn_event turn_taker_serve(struct turn_taker *taker, pid_t child)
{
    char request = 0;
    if (!meter_receive(taker->socket, &request, 1))
        return TURN_HUNG_UP;
    if (request == TURN_STOP) {
        taker->stop_answer = stop_all(taker->tree, child, &taker->stopped) ? 0 : TURN_UNSTOPPABLE;
        return TURN_ENDED;
    }
    struct thread_states states = probe(taker->tree);
    taker->runnable = states.runnable;
    char answer = !states.runnable || states.any_blocked ? TURN_WAITING : 0;
    return meter_send(taker->socket, &answer, 1) ? TURN_GOES_ON : TURN_HUNG_UP;
}
