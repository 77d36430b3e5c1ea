/* A program to measure. Its arguments are VERB VALUE pairs, carried out in order. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static bool touch(long mebibytes)
{
    size_t size = (size_t)mebibytes << 20U;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory != MAP_FAILED && munmap(memory, size) == 0;
}

/* Keeps the pages of the file "shared" mapped. */
static bool share(long mebibytes)
{
    size_t size = (size_t)mebibytes << 20U;
    int file = open("shared", O_RDONLY);
    return mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0) != MAP_FAILED;
}

static bool keep(long mebibytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    return mmap(NULL, (size_t)mebibytes << 20U, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED;
}

static bool reset_peak(const char *code)
{
    int file = open("/proc/self/clear_refs", O_WRONLY);
    return file >= 0 && write(file, code, strlen(code)) > 0 && close(file) == 0;
}

static bool spin(long milliseconds)
{
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return true;
}

static bool pin(long cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)cpu, &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

static void *spin_for_ever(void *unused)
{
    spin(1000000);
    return unused;
}

/* The thread inherits the affinity of the moment. */
static bool start_threads(long count)
{
    pthread_t thread;
    while (count-- > 0)
        if (pthread_create(&thread, NULL, spin_for_ever, NULL) != 0 || pthread_detach(thread) != 0)
            return false;
    return true;
}

static bool load_briefly(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    return library && dlclose(library) == 0;
}

static bool obey(const char *verb, const char *value)
{
    long number = strtol(value, NULL, 10);
    if (strcmp(verb, "touch") == 0)
        return touch(number);
    if (strcmp(verb, "keep") == 0)
        return keep(number);
    if (strcmp(verb, "share") == 0)
        return share(number);
    if (strcmp(verb, "reset") == 0)
        return reset_peak(value);
    if (strcmp(verb, "spin") == 0)
        return spin(number);
    if (strcmp(verb, "sleep") == 0)
        return usleep((useconds_t)number * 1000) == 0;
    if (strcmp(verb, "pin") == 0)
        return pin(number);
    if (strcmp(verb, "threads") == 0)
        return start_threads(number);
    return strcmp(verb, "load") == 0 && load_briefly(value);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        if (!obey(argv[i], argv[i + 1])) {
            fprintf(stderr, "subject: cannot %s %s\n", argv[i], argv[i + 1]);
            _exit(1);
        }
    }
    /* Not exit(): a sanitizer's last checks would count as the program's time. */
    _exit(0);
}
