#include "harness/launch/turns.h"

#include "harness/meter/protocol.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The longest time from one rank's arrival to the next one's. */
#define JOIN_MILLISECONDS 60000

/* A sleep or a read would go on while its arm is stopped, and would not be counted. So a turn ends
 * only while the arm computes: after a wait, it must be seen computing in two probes in a row. */
#define PROBE_SECONDS 1e-3
#define PROBES_AFTER_WAIT 2

bool turn_arm_open(struct turn_arm *arm, size_t ranks, double turn_seconds, struct error *error)
{
    *arm = (struct turn_arm){.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0),
                             .meters = xcalloc(ranks + 1, sizeof *arm->meters),
                             .ranks = ranks,
                             .turn_seconds = turn_seconds};
    snprintf(arm->socket_name, sizeof arm->socket_name, "evenarm-%s-%d", id_create().text,
             arm->listener);
    struct sockaddr_un address = turn_address(arm->socket_name);
    if (arm->listener < 0 ||
        bind(arm->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(arm->listener, SOMAXCONN) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "cannot open a socket for interleaving");
    return true;
}

static void drop_meter(struct turn_arm *arm, size_t index)
{
    close(arm->meters[index].fd);
    arm->meters[index] = arm->meters[--arm->meter_count];
}

void turn_arm_close(struct turn_arm *arm)
{
    while (arm->meter_count)
        drop_meter(arm, 0);
    if (arm->listener >= 0)
        close(arm->listener);
    free(arm->meters);
    arm->meters = NULL;
    arm->listener = -1;
}

/* An abstract socket has no file permissions, so another user's connection is dropped here. */
static bool accept_meter(struct turn_arm *arm)
{
    int meter = accept4(arm->listener, NULL, NULL, SOCK_CLOEXEC);
    if (meter < 0)
        return false;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(meter, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
        arm->meters[arm->meter_count++] = (struct pollfd){.fd = meter, .events = POLLIN};
    else
        close(meter);
    return true;
}

void turn_arm_gather(struct turn_arm *arm, int ended, int interrupts)
{
    struct pollfd polled[] = {{.fd = arm->listener, .events = POLLIN},
                              {.fd = ended, .events = POLLIN},
                              {.fd = interrupts, .events = POLLIN}};
    while (arm->meter_count < arm->ranks) {
        int ready = poll(polled, ARRAY_COUNT(polled), arm->meter_count ? JOIN_MILLISECONDS : -1);
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready <= 0 || !polled[0].revents || !accept_meter(arm)) {
            turn_arm_close(arm);
            return;
        }
    }
    arm->all_joined = true;
}

static double whole_turns(const struct turn_arm *arm)
{
    return floor(arm->used_seconds / arm->turn_seconds);
}

struct turn_arm *turns_choose(struct turn_arm *arms, size_t count)
{
    struct turn_arm *chosen = NULL;
    for (size_t i = 0; i < count; i++)
        if (arms[i].meter_count && (!chosen || whole_turns(&arms[i]) < whole_turns(chosen)))
            chosen = &arms[i];
    return chosen;
}

/* A meter that has hung up is dropped at the next read. */
static void tell(const struct turn_arm *arm, char request)
{
    for (size_t i = 0; i < arm->meter_count; i++)
        meter_send(arm->meters[i].fd, &request, 1);
}

/* Returns the bits of enum turn_answer that any rank set. */
static unsigned ask(struct turn_arm *arm, char request)
{
    unsigned answers = 0;
    tell(arm, request);
    for (size_t i = arm->meter_count; i-- > 0;) {
        unsigned char answer = 0;
        if (!meter_receive(arm->meters[i].fd, &answer, 1))
            drop_meter(arm, i);
        answers |= answer;
    }
    return answers;
}

/* Returns early once all ranks have ended. False on an interrupt. */
static bool let_run(struct turn_arm *arm, double until, int interrupts)
{
    for (double left; arm->meter_count && (left = until - clock_seconds()) > 0;) {
        struct timespec wait = {(time_t)left, (long)(1e9 * (left - floor(left)))};
        arm->meters[arm->meter_count] = (struct pollfd){.fd = interrupts, .events = POLLIN};
        if (ppoll(arm->meters, arm->meter_count + 1, &wait, NULL) <= 0)
            continue;
        if (arm->meters[arm->meter_count].revents)
            return false;
        for (size_t i = arm->meter_count; i-- > 0;)
            if (arm->meters[i].revents)
                drop_meter(arm, i);
    }
    return true;
}

bool turns_give(struct turn_arm *arms, size_t count, struct turn_arm *arm, int interrupts)
{
    double probed = clock_seconds();
    int probes_owed = 0;
    arm->turns++;
    tell(arm, TURN_GO);
    do {
        /* A turn that ended late shortens the next, so that the arms keep pace. */
        double rest = (whole_turns(arm) + 1) * arm->turn_seconds - arm->used_seconds;
        if (!let_run(arm, probed + (probes_owed ? PROBE_SECONDS : rest), interrupts))
            return false;
        bool waits = ask(arm, TURN_PROBE) & TURN_WAITING;
        double lasted = clock_seconds() - probed;
        probed += lasted;
        arm->used_seconds += lasted;
        arm->waiting_seconds += waits ? lasted : 0;
        probes_owed = waits ? PROBES_AFTER_WAIT : probes_owed - (probes_owed > 0);
    } while (arm->meter_count && (probes_owed || turns_choose(arms, count) == arm));
    arm->unstoppable |= (ask(arm, TURN_STOP) & TURN_UNSTOPPABLE) != 0;
    return true;
}
