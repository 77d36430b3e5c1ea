#include "harness/process/tree.h"

#include "schemas/util/array.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void list_add(struct pid_list *list, pid_t pid)
{
    if (!ARRAY_RESERVE(list->items, list->capacity, list->count + 1))
        return;
    size_t place = list->count++;
    for (; place > 0 && list->items[place - 1] > pid; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = pid;
}

static int compare_pids(const void *first, const void *second)
{
    return *(const pid_t *)first - *(const pid_t *)second;
}

static bool list_has(const struct pid_list *list, pid_t pid)
{
    return list->count && bsearch(&pid, list->items, list->count, sizeof pid, compare_pids);
}

static void list_numbered_entries(const char *path, struct pid_list *list)
{
    list->count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        long number = strtol(entry->d_name, NULL, 10);
        if (number > 0)
            list_add(list, (pid_t)number);
    }
    closedir(folder);
}

void tree_list_threads(pid_t process, struct pid_list *threads)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    list_numbered_entries(path, threads);
}

bool tree_read_file(pid_t process, const char *name, char *text, size_t size)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t got = read(descriptor, text, size - 1);
    close(descriptor);
    text[got > 0 ? got : 0] = '\0';
    return got >= 0;
}

int64_t tree_find_kibibytes(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

bool tree_read_state(pid_t process, pid_t thread, char *state, pid_t *parent)
{
    char name[48];
    char text[160];
    snprintf(name, sizeof name, "task/%d/stat", thread);
    if (!tree_read_file(process, name, text, sizeof text))
        return false;
    /* "pid (name) S parent", where the name may hold any character. */
    const char *close = strrchr(text, ')');
    if (!close || strlen(close) < 5)
        return false;
    *state = close[2];
    *parent = (pid_t)strtol(close + 3, NULL, 10);
    return true;
}

/* `parents[i]` is the parent of `all->items[i]`, or 0 if that process needs no further look. */
static void adopt_new(struct tree *tree, const struct pid_list *all, pid_t *parents)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < all->count; i++) {
            if (parents[i] == tree->root ||
                (parents[i] && list_has(&tree->descendants, parents[i]))) {
                list_add(&tree->descendants, all->items[i]);
                parents[i] = 0;
                grew = true;
            }
        }
    }
}

void tree_update(struct tree *tree)
{
    struct pid_list all = {0};
    list_numbered_entries("/proc", &all);
    size_t alive = 0;
    for (size_t i = 0; i < tree->descendants.count; i++)
        if (list_has(&all, tree->descendants.items[i]))
            tree->descendants.items[alive++] = tree->descendants.items[i];
    tree->descendants.count = alive;
    pid_t *parents = calloc(all.count + 1, sizeof *parents);
    if (!parents) {
        free(all.items);
        return;
    }
    for (size_t i = 0; i < all.count; i++) {
        char state = 0;
        if (!list_has(&tree->seen, all.items[i]))
            tree_read_state(all.items[i], all.items[i], &state, &parents[i]);
    }
    adopt_new(tree, &all, parents);
    free(parents);
    free(tree->seen.items);
    tree->seen = all;
}

void tree_release(struct tree *tree)
{
    free(tree->descendants.items);
    free(tree->seen.items);
    *tree = (struct tree){.root = tree->root};
}

void tree_signal_descendants(pid_t root, int signal)
{
    struct tree tree = {.root = root};
    tree_update(&tree);
    for (size_t i = 0; i < tree.descendants.count; i++)
        kill(tree.descendants.items[i], signal);
    tree_release(&tree);
}
