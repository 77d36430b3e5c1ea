#include "harness/meter/program/supervise.h"

#include "harness/meter/program/sink.h"
#include "harness/meter/program/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Sampling starts late enough to skip the shortest programs, and slows down until it takes at most
 * 1/SAMPLE_DUTY of one CPU. */
#define FIRST_SAMPLE (4 * MILLISECOND)
#define STEADY_SAMPLE (20 * MILLISECOND)
#define SAMPLE_DUTY 200
#define HELPER_PATIENCE SECOND
#define KILL_PATIENCE (10 * SECOND)

/* The child writes `started` and `failure` before exec, while it still shares our memory. */
struct life {
    struct supervisor *supervisor;
    const struct subject *subject;
    struct meter_reading *reading;
    struct sink sinks[2];
    pid_t child; /* 0 once it has been waited for */
    volatile int64_t started;
    volatile int failure;
    volatile bool announced;
    int64_t next_sample;
    struct stopwatch stopwatch;
};

static int64_t now(void)
{
    return nanoseconds_on(CLOCK_MONOTONIC);
}

static bool redirect(const struct life *life)
{
    if (life->sinks[0].writing < 0)
        return true;
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return dup2(input, STDIN_FILENO) >= 0 && dup2(life->sinks[0].writing, STDOUT_FILENO) >= 0 &&
           dup2(life->sinks[1].writing, STDERR_FILENO) >= 0;
}

static bool await_release(struct life *life)
{
    pid_t self = getpid();
    char release = 0;
    life->announced = true;
    return meter_send(life->supervisor->socket, &self, sizeof self) &&
           meter_receive(life->supervisor->socket, &release, 1);
}

static __attribute__((noinline)) _Noreturn void become_program(struct life *life)
{
    const struct subject *subject = life->subject;
    const struct cpus *cpus = &subject->order.cpus;
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (subject->order.observe)
        observer_watch_self(&life->supervisor->observer);
    /* A failure needs no check: the record holds the observed affinity, not the requested one. */
    if (cpus_count(cpus) > 0)
        sched_setaffinity(0, sizeof cpus->mask, cpus->mask);
    if (redirect(life) && chdir(subject->strings[METER_FOLDER]) == 0 &&
        (!subject->order.hold || await_release(life))) {
        sigprocmask(SIG_SETMASK, &none, NULL);
        life->started = now();
        /* The path is absolute; execvpe() is used since it runs scripts without a "#!" line. */
        execvpe(subject->strings[METER_PROGRAM], subject->argv, subject->env);
    }
    life->failure = errno;
    _exit(127);
}

/* Uses vfork(): after fork(), the time to free the copied memory in exec would count as the
 * program's, and posix_spawn() can neither pin the child nor start the clock after pinning. */
static pid_t start(struct life *life)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0)
        become_program(life);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return child;
}

static void add_usage(struct meter_reading *reading, const struct rusage *usage)
{
    reading->user_microseconds += usage->ru_utime.tv_sec * 1000000 + usage->ru_utime.tv_usec;
    reading->system_microseconds += usage->ru_stime.tv_sec * 1000000 + usage->ru_stime.tv_usec;
    if (usage->ru_maxrss * 1024 > reading->peak_bytes)
        reading->peak_bytes = usage->ru_maxrss * 1024;
}

/* Waits for whatever has ended, orphans included. False when no child at all is left. */
static bool reap(struct life *life)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (info.si_pid == 0)
            return true;
        if (info.si_pid == life->child) {
            life->reading->wall_nanoseconds = stopwatch_stop(&life->stopwatch) - life->started;
            life->reading->end = info.si_code == CLD_EXITED ? METER_EXITED : METER_SIGNALLED;
            life->reading->code = info.si_status;
            struct cpus all = {0};
            observer_note_thread(&life->supervisor->observer, life->child, &all);
            life->child = 0;
        }
        struct rusage usage;
        if (wait4(info.si_pid, NULL, 0, &usage) > 0)
            add_usage(life->reading, &usage);
    }
}

/* Polls until `until` at the latest, and handles what is ready. True if the meter must stop. */
static bool attend(struct life *life, int64_t until, bool heed_socket)
{
    struct supervisor *supervisor = life->supervisor;
    struct pollfd polled[] = {
        {.fd = life->sinks[0].reading, .events = POLLIN},
        {.fd = life->sinks[1].reading, .events = POLLIN},
        {.fd = supervisor->signals, .events = POLLIN},
        {.fd = supervisor->observer.notifier, .events = POLLIN},
        {.fd = heed_socket ? supervisor->socket : -1, .events = POLLIN},
    };
    int64_t left = until - now();
    struct timespec wait = {left > 0 ? left / SECOND : 0, left > 0 ? left % SECOND : 0};
    ppoll(polled, sizeof polled / sizeof *polled, &wait, NULL);
    struct signalfd_siginfo taken = {.ssi_signo = SIGCHLD};
    if (polled[2].revents && read(supervisor->signals, &taken, sizeof taken) > 0)
        reap(life);
    if (polled[0].revents || polled[1].revents)
        stopwatch_start(&life->stopwatch, life->child);
    if (polled[3].revents)
        observer_take_events(&supervisor->observer);
    for (size_t i = 0; i < 2; i++)
        if (polled[i].revents)
            sink_pump(&life->sinks[i]);
    return taken.ssi_signo != SIGCHLD || polled[4].revents;
}

static void sample(struct life *life)
{
    stopwatch_start(&life->stopwatch, life->child);
    int64_t before = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
    observer_sample(&life->supervisor->observer, now() - life->started);
    int64_t affordable = (nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - before) * SAMPLE_DUTY;
    int64_t steady = affordable > STEADY_SAMPLE ? affordable : STEADY_SAMPLE;
    int64_t age = now() - life->started;
    life->next_sample = life->started + age + (age < steady ? age : steady);
}

/* False if the program ended by itself. Otherwise `*why` says why it must be killed. */
static bool watch(struct life *life, enum meter_end *why)
{
    const struct meter_spec *order = &life->subject->order;
    double allowed = order->timeout_seconds * (double)SECOND;
    int64_t deadline =
        allowed > 0 && allowed < 0x1p62 ? life->started + (int64_t)allowed : INT64_MAX;
    life->next_sample = order->observe ? life->started + FIRST_SAMPLE : INT64_MAX;
    for (;;) {
        bool stop = attend(life, life->next_sample < deadline ? life->next_sample : deadline, true);
        if (!life->child)
            return false;
        bool flooded = life->sinks[0].printed + life->sinks[1].printed > order->output_bytes;
        *why = stop ? METER_STOPPED : flooded ? METER_FLOODED : METER_TIMED_OUT;
        if (stop || flooded || now() >= deadline)
            return true;
        if (now() >= life->next_sample)
            sample(life);
    }
}

/* Sends SIGTERM first if there is a grace period: a launcher needs it to end its remote ranks. */
static void ask_to_end(struct life *life)
{
    int64_t deadline = now() + (int64_t)(life->subject->order.grace_seconds * (double)SECOND);
    if (life->subject->order.grace_seconds > 0) {
        kill(-life->child, SIGTERM);
        while (life->child && now() < deadline)
            attend(life, deadline, false);
    }
    if (life->child)
        kill(-life->child, SIGKILL);
}

/* Waits briefly for a launcher's helpers. mpirun exits just before the srun that it started, and
 * Slurm takes long to notice a killed srun. */
static void let_helpers_end(struct life *life)
{
    int64_t deadline = now() + HELPER_PATIENCE;
    while (life->subject->order.grace_seconds > 0 && !life->child && reap(life) && now() < deadline)
        attend(life, deadline, false);
}

/* As a subreaper the meter inherits all orphans, so once it has no child the whole tree is gone. */
static void kill_all(struct life *life)
{
    int64_t deadline = now() + KILL_PATIENCE;
    while (reap(life) && !life->reading->survivors) {
        tree_signal_descendants(getpid(), SIGKILL);
        attend(life, now() + 10 * MILLISECOND, false);
        life->reading->survivors = now() > deadline;
    }
}

static void see_through(struct life *life)
{
    enum meter_end why = METER_STOPPED;
    bool cut_short = !life->failure && watch(life, &why);
    int64_t lasted = now() - life->started;
    if (cut_short)
        ask_to_end(life);
    let_helpers_end(life);
    kill_all(life);
    if (cut_short) {
        life->reading->end = why;
        life->reading->wall_nanoseconds = lasted;
    }
}

void supervise(struct supervisor *supervisor, const struct subject *subject,
               struct meter_reading *reading)
{
    struct life life = {.supervisor = supervisor, .subject = subject, .reading = reading};
    *reading = (struct meter_reading){0};
    observer_begin(&supervisor->observer);
    bool ready = true;
    for (size_t i = 0; i < 2; i++)
        ready &= sink_open(&life.sinks[i], subject->strings[METER_OUT_LOG + i],
                           subject->order.log_bytes);
    life.child = ready ? start(&life) : -1;
    if (life.child < 0)
        life.failure = errno;
    else
        see_through(&life);
    if (life.failure)
        *reading = (struct meter_reading){.end = METER_NOT_STARTED, .code = life.failure};
    if (subject->order.hold && !life.announced)
        meter_send(supervisor->socket, &(pid_t){0}, sizeof(pid_t));
    for (size_t i = 0; i < 2; i++) {
        sink_close(&life.sinks[i]);
        reading->printed[i] = life.sinks[i].printed;
        if (life.sinks[i].log_errno)
            reading->log_errno = life.sinks[i].log_errno;
    }
    observer_end(&supervisor->observer, reading);
}
