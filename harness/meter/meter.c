#include "harness/meter/meter.h"

#include "harness/process/interrupt.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct meter {
    pid_t process;
    int socket;
    int interrupts;
    struct meter_group *groups;
    size_t group_capacity;
    double programs_cpu_seconds;
};

static bool spawn(struct meter *meter, char *path, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "cannot start %s", path);
    meter->socket = ends[0];
    char number[16];
    snprintf(number, sizeof number, "%d", ends[1]);
    /* The meter inherits our other descriptors: a launcher may have left some for the program. */
    fcntl(ends[1], F_SETFD, 0);
    int failure = posix_spawn(&meter->process, path, NULL, NULL, (char *[]){path, number, NULL},
                              (char *[]){NULL});
    close(ends[1]);
    if (failure)
        return error_set(error, STATUS_INCOMPLETE,
                         "cannot start %s: %s; it is built and installed beside evenarm", path,
                         strerror(failure));
    char greeting[sizeof METER_GREETING];
    return (meter_receive(meter->socket, greeting, sizeof greeting) &&
            memcmp(greeting, METER_GREETING, sizeof greeting) == 0) ||
           error_set(error, STATUS_INCOMPLETE,
                     "%s did not answer as the one of evenarm " EVENARM_VERSION " would", path);
}

struct meter *meter_create(const char *folder, struct error *error)
{
    struct meter *meter = xmalloc(sizeof *meter);
    SCOPED_FREE char *path = path_join(folder, "evenarm-meter");
    *meter = (struct meter){.socket = -1, .interrupts = interrupt_watch()};
    if (spawn(meter, path, error))
        return meter;
    meter_destroy(meter);
    return NULL;
}

void meter_destroy(struct meter *meter)
{
    if (!meter)
        return;
    if (meter->socket >= 0)
        close(meter->socket);
    if (meter->interrupts >= 0)
        close(meter->interrupts);
    if (meter->process > 0)
        waitpid(meter->process, NULL, 0);
    free(meter->groups);
    free(meter);
}

static size_t add_words(struct buffer *message, const char *const *words)
{
    size_t count = 0;
    for (; words[count]; count++)
        buffer_add(message, words[count], strlen(words[count]) + 1);
    return count;
}

static bool send_spec(struct meter *meter, const struct meter_request *request)
{
    const char *strings[METER_STRING_COUNT + 1] = {
        [METER_PROGRAM] = request->program,
        [METER_FOLDER] = request->folder,
        [METER_OUT_LOG] = request->out_log ? request->out_log : "",
        [METER_ERR_LOG] = request->err_log ? request->err_log : "",
        [METER_PSS_FILE] = request->pss_file ? request->pss_file : "",
    };
    struct meter_spec spec = request->spec;
    SCOPED(buffer_release) struct buffer message = {0};
    buffer_add(&message, &spec, sizeof spec);
    add_words(&message, strings);
    spec.argument_count = add_words(&message, request->argv);
    spec.variable_count = add_words(&message, request->env);
    spec.string_bytes = message.length - sizeof spec;
    spec.hold = request->before_exec != NULL;
    memcpy(message.data, &spec, sizeof spec);
    return meter_send(meter->socket, message.data, message.length);
}

static bool release_held_child(struct meter *meter, const struct meter_request *request)
{
    pid_t child = 0;
    if (!meter_receive(meter->socket, &child, sizeof child))
        return false;
    if (child > 0)
        request->before_exec(request->context, child);
    return child == 0 || meter_send(meter->socket, "", 1);
}

static bool receive_reading(struct meter *meter, struct meter_reading *reading)
{
    struct pollfd polled[] = {{.fd = meter->socket, .events = POLLIN},
                              {.fd = meter->interrupts, .events = POLLIN}};
    while (poll(polled, ARRAY_COUNT(polled), -1) < 0 && errno == EINTR)
        continue;
    if (!polled[0].revents)
        shutdown(meter->socket, SHUT_WR);
    if (!meter_receive(meter->socket, reading, sizeof *reading))
        return false;
    ARRAY_RESERVE(meter->groups, meter->group_capacity, reading->group_count + 1);
    return meter_receive(meter->socket, meter->groups,
                         reading->group_count * sizeof *meter->groups);
}

bool meter_run(struct meter *meter, const struct meter_request *request,
               struct meter_reading *reading, struct error *error)
{
    /* Sleeping on the program's CPUs, as the meter does, saves waking an idle CPU twice. */
    struct cpus own;
    bool pinned = cpus_count(&request->spec.cpus) > 0 && cpus_of_thread(0, &own) &&
                  cpus_pin(&request->spec.cpus);
    bool answered = send_spec(meter, request) &&
                    (!request->before_exec || release_held_child(meter, request)) &&
                    receive_reading(meter, reading);
    if (pinned)
        cpus_pin(&own);
    if (!answered)
        return error_errno(error, STATUS_INCOMPLETE, "lost evenarm-meter while it ran %s",
                           request->argv[0]);
    meter->programs_cpu_seconds +=
        (double)(reading->user_microseconds + reading->system_microseconds) / 1e6;
    return true;
}

const struct meter_group *meter_groups(const struct meter *meter)
{
    return meter->groups;
}

double meter_cpu_seconds(const struct meter *meter)
{
    clockid_t clock = 0;
    struct timespec own = {0};
    if (clock_getcpuclockid(meter->process, &clock) == 0)
        clock_gettime(clock, &own);
    return meter->programs_cpu_seconds + (double)own.tv_sec + (double)own.tv_nsec / 1e9;
}
