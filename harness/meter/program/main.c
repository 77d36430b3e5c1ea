/* `evenarm-meter`: the parent of every measured program. It is a program of its own, and a tiny
 * one, because the kernel counts a parent's memory into the peak of the child that it starts, and
 * because something has to be left to end the program when evenarm is killed. */
#include "harness/meter/program/internal.h"

#include "harness/process/shell_guard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Points `count` words at successive strings, and ends them in NULL. */
static char **split_words(char **words, size_t count, char **text)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = *text;
        *text += strlen(*text) + 1;
    }
    words[count] = NULL;
    return words + count + 1;
}

static bool serve_spec(struct supervisor *supervisor)
{
    struct measured_program program;
    const struct meter_spec *spec = &program.spec;
    if (!meter_receive(supervisor->socket, &program.spec, sizeof program.spec))
        return false;
    char *text = malloc(spec->string_bytes);
    char **words =
        calloc(METER_STRING_COUNT + spec->argument_count + spec->variable_count + 3, sizeof *words);
    bool served = text && words && meter_receive(supervisor->socket, text, spec->string_bytes);
    if (served) {
        char *next = text;
        program.strings = words;
        program.argv = split_words(program.strings, METER_STRING_COUNT, &next);
        program.env = split_words(program.argv, spec->argument_count, &next);
        split_words(program.env, spec->variable_count, &next);
        struct meter_reading reading;
        supervise(supervisor, &program, &reading);
        served = meter_send(supervisor->socket, &reading, sizeof reading) &&
                 meter_send(supervisor->socket, supervisor->observer.groups,
                            reading.group_count * sizeof(struct meter_group)) &&
                 !reading.survivors;
    }
    free(words);
    free(text);
    return served;
}

static int watch_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    /* Programs inherit ignored signals, and `yes | head` and shell_guard.h need these two. */
    signal(SIGPIPE, SIG_DFL);
    signal(SHELL_GUARD_SIGNAL, SIG_DFL);
    int signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    sigfillset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    return signals;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    struct supervisor supervisor = {.socket = argc == 2 ? (int)strtol(argv[1], &end, 10) : -1};
    if (argc != 2 || *end || fcntl(supervisor.socket, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("evenarm-meter is a helper that evenarm starts by itself; see 'evenarm --help'\n",
              stderr);
        return 2;
    }
    /* Its own process group, so that the meter survives a signal to evenarm's group and can clean
     * up. */
    setpgid(0, 0);
    supervisor.signals = watch_signals();
    if (supervisor.signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        !meter_send(supervisor.socket, METER_GREETING, sizeof METER_GREETING))
        return 3;
    cpus_of_thread(0, &supervisor.allowed);
    observer_init(&supervisor.observer);
    while (serve_spec(&supervisor))
        continue;
    observer_release(&supervisor.observer);
    return 0;
}
