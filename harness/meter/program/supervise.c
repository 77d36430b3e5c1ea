#include "harness/meter/program/internal.h"

#include "harness/meter/program/pss.h"
#include "harness/meter/program/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/* Sampling starts late enough to skip the shortest programs, and slows down until it takes at most
 * 1/SAMPLE_DUTY of one CPU. */
#define FIRST_SAMPLE (4 * MILLISECOND)
#define STEADY_SAMPLE (20 * MILLISECOND)
#define SAMPLE_DUTY 200
#define DENSE_PSS_DUTY 5
/* In an interleaved launch, samples wait this long for the end of the turn, when they take no time
 * from any arm. */
#define SAMPLE_DEFERRAL (50 * MILLISECOND)
#define HELPER_WAIT SECOND
#define LEFTOVER_WAIT (250 * MILLISECOND)
#define LEFTOVER_SHARE 4
#define KILL_WAIT (10 * SECOND)

static int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t now(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

/* A stopwatch notes when a child ends, even while the meter is writing a log or reading /proc. It
 * needs a thread, which is started only once the meter has such work to do. */
struct stopwatch {
    pid_t child;
    pthread_t thread;
    bool running;
    int64_t ended;
};

static void *await_child(void *context)
{
    struct stopwatch *stopwatch = context;
    siginfo_t info;
    if (waitid(P_PID, (id_t)stopwatch->child, &info, WEXITED | WNOWAIT) == 0)
        stopwatch->ended = now();
    return NULL;
}

/* Does nothing if it is running already, or if no thread can be created. */
static void stopwatch_start(struct stopwatch *stopwatch, pid_t child)
{
    if (stopwatch->running || child <= 0)
        return;
    *stopwatch = (struct stopwatch){.child = child, .ended = INT64_MAX};
    stopwatch->running = pthread_create(&stopwatch->thread, NULL, await_child, stopwatch) == 0;
}

/* When the child ended, on CLOCK_MONOTONIC. Call it as soon as that is known, before the child is
 * reaped. */
static int64_t stopwatch_stop(struct stopwatch *stopwatch)
{
    int64_t noticed = now();
    if (!stopwatch->running)
        return noticed;
    pthread_join(stopwatch->thread, NULL);
    stopwatch->running = false;
    return stopwatch->ended < noticed ? stopwatch->ended : noticed;
}

/* The child writes `started` and `failure` before exec, while it still shares our memory. */
struct supervision {
    struct supervisor *supervisor;
    const struct measured_program *program;
    struct meter_reading *reading;
    struct sink sinks[2];
    pid_t child; /* 0 once it has been waited for */
    volatile int64_t started;
    volatile int failure;
    volatile bool announced;
    bool joined; /* the meter is pinned to the program's CPUs */
    int64_t next_sample;
    int64_t samples_deferred_until;
    struct stopwatch stopwatch;
    struct pss_sampler pss;
    struct turn_taker turns;
};

/* The meter waits on the program's CPUs until it has work to do. A short, silent program then
 * starts and ends without a migration or the waking of an idle CPU, which are slow. */
static void join_program(struct supervision *run)
{
    struct supervisor *supervisor = run->supervisor;
    run->joined = cpus_count(&run->program->spec.cpus) > 0 && cpus_pin(&run->program->spec.cpus);
    if (!run->joined)
        cpus_pin(&supervisor->allowed);
}

/* Call it before any work that would take time from the program. */
static void leave_program(struct supervision *run)
{
    if (run->joined && run->child) {
        struct cpus others = run->supervisor->allowed;
        cpus_remove_all(&others, &run->program->spec.cpus);
        cpus_pin(&others);
        cpus_pin(&run->supervisor->allowed);
        run->joined = false;
    }
    stopwatch_start(&run->stopwatch, run->child);
}

static bool redirect(const struct supervision *run)
{
    if (run->sinks[0].writing < 0)
        return true;
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return dup2(input, STDIN_FILENO) >= 0 && dup2(run->sinks[0].writing, STDOUT_FILENO) >= 0 &&
           dup2(run->sinks[1].writing, STDERR_FILENO) >= 0;
}

static bool await_release(struct supervision *run)
{
    pid_t self = getpid();
    char release = 0;
    run->announced = true;
    return meter_send(run->supervisor->socket, &self, sizeof self) &&
           meter_receive(run->supervisor->socket, &release, 1);
}

static __attribute__((noinline)) _Noreturn void become_program(struct supervision *run)
{
    const struct measured_program *program = run->program;
    const struct cpus *cpus = &program->spec.cpus;
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (program->spec.observe)
        observer_watch_self(&run->supervisor->observer);
    /* A failure needs no check: the record holds the observed affinity, not the requested one. */
    if (cpus_count(cpus) > 0)
        cpus_pin(cpus);
    if (redirect(run) && chdir(program->strings[METER_FOLDER]) == 0 &&
        (!program->spec.hold || await_release(run))) {
        sigprocmask(SIG_SETMASK, &none, NULL);
        run->started = now();
        /* The path is absolute; execvpe() is used since it runs scripts without a "#!" line. */
        execvpe(program->strings[METER_PROGRAM], program->argv, program->env);
    }
    run->failure = errno;
    _exit(127);
}

/* Uses vfork(): after fork(), the time to free the copied memory in exec would count as the
 * program's, and posix_spawn() can neither pin the child nor start the clock after pinning. */
static pid_t start(struct supervision *run)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0)
        become_program(run);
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
static bool reap(struct supervision *run)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (info.si_pid == 0)
            return true;
        if (info.si_pid == run->child) {
            run->reading->wall_nanoseconds = stopwatch_stop(&run->stopwatch) - run->started;
            run->reading->end = info.si_code == CLD_EXITED ? METER_EXITED : METER_SIGNALLED;
            run->reading->code = info.si_status;
            struct cpus all = {0};
            observer_note_thread(&run->supervisor->observer, run->child, &all);
            run->child = 0;
        }
        struct rusage usage;
        if (wait4(info.si_pid, NULL, 0, &usage) > 0)
            add_usage(run->reading, &usage);
    }
}

static void sample(struct supervision *run, int stopped_runnable)
{
    leave_program(run);
    int64_t before = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    observer_sample(&run->supervisor->observer, now() - run->started, stopped_runnable);
    int64_t affordable = (clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before) * SAMPLE_DUTY;
    int64_t steady = affordable > STEADY_SAMPLE ? affordable : STEADY_SAMPLE;
    int64_t age = now() - run->started;
    run->next_sample = run->started + age + (age < steady ? age : steady);
}

/* The kernel walks the page tables for this, so it has a period of its own. */
static void sample_pss(struct supervision *run)
{
    int64_t before = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pss_sample(&run->pss, &run->supervisor->observer.tree.descendants);
    int64_t affordable = (clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before) * run->pss.duty;
    int64_t age = now() - run->started;
    int64_t wanted = age < STEADY_SAMPLE ? age : STEADY_SAMPLE;
    pss_schedule(&run->pss, now(), affordable > wanted ? affordable : wanted);
}

static void take_due_samples(struct supervision *run, int stopped_runnable)
{
    if (now() >= run->next_sample)
        sample(run, stopped_runnable);
    if (now() >= run->pss.due)
        sample_pss(run);
}

/* A pause moves the start forward, so that every time since the start leaves it out. False if the
 * meter must stop. */
static bool serve_turn(struct supervision *run)
{
    leave_program(run);
    enum turn_event event = turn_taker_serve(&run->turns, run->child);
    if (event != TURN_ENDED)
        return event != TURN_HUNG_UP;
    take_due_samples(run, run->turns.runnable);
    int64_t paused = turn_taker_resume(&run->turns, run->child);
    if (paused < 0)
        return false;
    run->started += paused;
    run->samples_deferred_until = now() + SAMPLE_DEFERRAL;
    if (run->program->spec.observe)
        run->next_sample += paused;
    return true;
}

/* Polls until `until` at the latest, and handles what is ready. True if the meter must stop. */
static bool handle_events(struct supervision *run, int64_t until, bool heed_socket)
{
    struct supervisor *supervisor = run->supervisor;
    struct pollfd polled[] = {
        {.fd = run->sinks[0].reading, .events = POLLIN},
        {.fd = run->sinks[1].reading, .events = POLLIN},
        {.fd = supervisor->signals, .events = POLLIN},
        {.fd = supervisor->observer.notifier, .events = POLLIN},
        {.fd = heed_socket ? supervisor->socket : -1, .events = POLLIN},
        {.fd = heed_socket ? run->turns.socket : -1, .events = POLLIN},
    };
    int64_t left = until - now();
    struct timespec wait = {left > 0 ? left / SECOND : 0, left > 0 ? left % SECOND : 0};
    ppoll(polled, sizeof polled / sizeof *polled, &wait, NULL);
    struct signalfd_siginfo taken = {.ssi_signo = SIGCHLD};
    if (polled[2].revents && read(supervisor->signals, &taken, sizeof taken) > 0)
        reap(run);
    if (polled[0].revents || polled[1].revents)
        leave_program(run);
    if (polled[3].revents)
        observer_take_events(&supervisor->observer);
    for (size_t i = 0; i < 2; i++)
        if (polled[i].revents)
            sink_pump(&run->sinks[i]);
    if (polled[5].revents && run->child && !serve_turn(run))
        return true;
    return taken.ssi_signo != SIGCHLD || polled[4].revents;
}

static int64_t timeout_deadline(const struct supervision *run)
{
    double allowed = run->program->spec.timeout_seconds * (double)SECOND;
    return allowed > 0 && allowed < 0x1p62 ? run->started + (int64_t)allowed : INT64_MAX;
}

/* False if the program ended by itself. Otherwise `*why` says why it must be killed. */
static bool watch(struct supervision *run, enum meter_end *why)
{
    const struct meter_spec *spec = &run->program->spec;
    run->next_sample = spec->observe ? run->started + FIRST_SAMPLE : INT64_MAX;
    pss_schedule(&run->pss, run->started + FIRST_SAMPLE, FIRST_SAMPLE);
    if (run->turns.socket >= 0)
        run->samples_deferred_until = run->started + SAMPLE_DEFERRAL;
    for (;;) {
        int64_t sampling = MAX(MIN(run->next_sample, run->pss.due), run->samples_deferred_until);
        bool stop = handle_events(run, MIN(sampling, timeout_deadline(run)), true);
        if (!run->child)
            return false;
        bool flooded = run->sinks[0].printed + run->sinks[1].printed > spec->output_bytes;
        *why = stop ? METER_STOPPED : flooded ? METER_FLOODED : METER_TIMED_OUT;
        if (stop || flooded || now() >= timeout_deadline(run))
            return true;
        if (now() >= run->samples_deferred_until)
            take_due_samples(run, 0);
    }
}

/* Sends SIGTERM first if there is a grace period: a launcher needs it to end its remote ranks. */
static void ask_to_end(struct supervision *run)
{
    int64_t deadline = now() + (int64_t)(run->program->spec.grace_seconds * (double)SECOND);
    if (run->program->spec.grace_seconds > 0) {
        kill(-run->child, SIGTERM);
        while (run->child && now() < deadline)
            handle_events(run, deadline, false);
    }
    if (run->child)
        kill(-run->child, SIGKILL);
}

/* Waits briefly for helpers that end just after the program, and returns whether any process
 * remains. mpirun exits just before the srun that it started, and Slurm takes long to notice a
 * killed srun. A measured program's helpers get only a share of its own time, since whatever they
 * do now is untimed. */
static bool let_helpers_end(struct supervision *run)
{
    int64_t share = run->reading->wall_nanoseconds / LEFTOVER_SHARE;
    int64_t patience = share < LEFTOVER_WAIT ? share : LEFTOVER_WAIT;
    int64_t deadline = now() + (run->program->spec.grace_seconds > 0 ? HELPER_WAIT : patience);
    while (reap(run)) {
        if (run->child || now() >= deadline)
            return true;
        handle_events(run, deadline, false);
    }
    return false;
}

/* As a subreaper the meter inherits all orphans, so once it has no child the whole tree is gone. */
static void kill_all(struct supervision *run)
{
    int64_t deadline = now() + KILL_WAIT;
    while (reap(run) && !run->reading->survivors) {
        tree_signal_descendants(getpid(), SIGKILL);
        handle_events(run, now() + 10 * MILLISECOND, false);
        run->reading->survivors = now() > deadline;
    }
}

static void run_to_end(struct supervision *run)
{
    enum meter_end why = METER_STOPPED;
    bool cut_short = !run->failure && watch(run, &why);
    int64_t lasted = now() - run->started;
    if (cut_short)
        ask_to_end(run);
    bool remains = let_helpers_end(run);
    if (remains)
        kill_all(run);
    run->reading->left_running = remains && !cut_short;
    if (cut_short) {
        run->reading->end = why;
        run->reading->wall_nanoseconds = lasted;
    }
}

void supervise(struct supervisor *supervisor, const struct measured_program *program,
               struct meter_reading *reading)
{
    struct supervision run = {.supervisor = supervisor, .program = program, .reading = reading};
    *reading = (struct meter_reading){0};
    join_program(&run);
    observer_begin(&supervisor->observer, program->spec.spares_inotify);
    run.turns = (struct turn_taker){
        .socket = -1, .owner = supervisor->socket, .tree = &supervisor->observer.tree};
    int duty = program->spec.dense_pss ? DENSE_PSS_DUTY : SAMPLE_DUTY;
    pss_begin(&run.pss, program->strings[METER_PSS_FILE], program->spec.observe ? duty : 0);
    bool ready = true;
    for (size_t i = 0; i < 2; i++)
        ready &=
            sink_open(&run.sinks[i], program->strings[METER_OUT_LOG + i], program->spec.log_bytes);
    ready = ready && turn_taker_join(&run.turns, program->spec.turn_socket);
    run.child = ready ? start(&run) : -1;
    if (run.child > 0 && program->spec.observe)
        observer_watch_child(&supervisor->observer, run.child);
    if (run.child < 0)
        run.failure = errno;
    else
        run_to_end(&run);
    turn_taker_leave(&run.turns);
    pss_end(&run.pss);
    reading->pss_bytes = run.pss.peak_bytes;
    reading->sampled_bytes = run.pss.resident_bytes;
    if (run.failure)
        *reading = (struct meter_reading){.end = METER_NOT_STARTED, .code = run.failure};
    if (program->spec.hold && !run.announced)
        meter_send(supervisor->socket, &(pid_t){0}, sizeof(pid_t));
    for (size_t i = 0; i < 2; i++) {
        sink_close(&run.sinks[i]);
        reading->printed[i] = run.sinks[i].printed;
        if (run.sinks[i].log_errno)
            reading->log_errno = run.sinks[i].log_errno;
    }
    observer_end(&supervisor->observer, reading);
}
