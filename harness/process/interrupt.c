#include "harness/process/interrupt.h"

#include "schemas/util/array.h"

#include <sys/signalfd.h>

static sigset_t interrupt_set(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, signals[i]);
    }
    return set;
}

void interrupt_hold(sigset_t *previous)
{
    sigset_t set = interrupt_set();
    sigprocmask(SIG_BLOCK, &set, previous);
}

void interrupt_release(const sigset_t *previous)
{
    sigprocmask(SIG_SETMASK, previous, NULL);
}

bool interrupt_pending(void)
{
    sigset_t set;
    return sigpending(&set) == 0 &&
           (sigismember(&set, SIGINT) == 1 || sigismember(&set, SIGTERM) == 1 ||
            sigismember(&set, SIGHUP) == 1);
}

void interrupt_clear(void)
{
    sigset_t set = interrupt_set();
    const struct timespec at_once = {0};
    while (sigtimedwait(&set, NULL, &at_once) > 0)
        continue;
}

int interrupt_watch(void)
{
    sigset_t set = interrupt_set();
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}
