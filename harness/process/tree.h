/* A process's descendants and threads, read from /proc. Needs only the C library. Processes come
 * and go meanwhile, so every answer is a snapshot, and a partial one when memory is short. */
#ifndef EVENARM_HARNESS_PROCESS_TREE_H
#define EVENARM_HARNESS_PROCESS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Ascending. Start from `{0}`; free `items` with free(). */
struct pid_list {
    pid_t *items;
    size_t count;
    size_t capacity;
};

/* Start from `{.root = ...}`. Not every kernel lists a process's children, so each process is
 * asked for its parent; but only once, since an unrelated process never becomes a descendant. */
struct tree {
    pid_t root;
    struct pid_list descendants; /* without the root */
    struct pid_list seen;        /* every process of the last update */
};

void tree_update(struct tree *tree);
void tree_release(struct tree *tree);

/* Sends a signal to every descendant, but not to `root`. */
void tree_signal_descendants(pid_t root, int signal);

/* Replaces the list's contents. */
void tree_list_threads(pid_t process, struct pid_list *threads);

/* Reads the head of /proc/PROCESS/NAME into `text`, with a final NUL. */
bool tree_read_file(pid_t process, const char *name, char *text, size_t size);

/* The KiB after a label such as "\nVmHWM:" in such a text; 0 if the label is absent. */
int64_t tree_find_kibibytes(const char *text, const char *label);

/* A thread's state letter, such as 'R', and the parent of its process. */
bool tree_read_state(pid_t process, pid_t thread, char *state, pid_t *parent);

#endif
