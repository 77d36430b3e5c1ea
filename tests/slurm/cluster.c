#include "tests/slurm/cluster.h"

#include "schemas/run/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    UNAVAILABLE = 77
};

/* The cluster is in namespaces that this process cannot enter, so a shell in there runs our
 * commands: one for each line that it reads, answering with the exit status. */
static const char server[] = "echo 0; while read -r _; do "
                             "timeout 240 sh .command </dev/null >.out 2>.err; echo $?; done";

static struct {
    pid_t process;
    int requests;
    FILE *answers;
} cluster;

/* -1 once the shell is gone. */
static int read_answer(void)
{
    char line[16];
    return fgets(line, sizeof line, cluster.answers) ? (int)strtol(line, NULL, 10) : -1;
}

static int close_and_wait(void)
{
    int status = 0;
    close(cluster.requests);
    fclose(cluster.answers);
    TEMP_FAILURE_RETRY(waitpid(cluster.process, &status, 0));
    cluster.process = 0;
    return WEXITSTATUS(status);
}

static void launch_cluster(void)
{
    const char *script = test_source("campaigns/sites/local-slurm");
    int requests[2];
    int answers[2];
    int log = open(".cluster.log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    cr_assert(pipe2(requests, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0 && log >= 0);
    cluster.process = fork();
    cr_assert_geq(cluster.process, 0);
    if (cluster.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(requests[0], STDIN_FILENO);
        dup2(answers[1], STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        execl(script, script, "sh", "-c", server, (char *)NULL);
        _exit(127);
    }
    close(requests[0]);
    close(answers[1]);
    close(log);
    cluster.requests = requests[1];
    cluster.answers = fdopen(answers[0], "r");
    cr_assert_not_null(cluster.answers);
    if (read_answer() == 0)
        return;
    int status = close_and_wait();
    const char *why = scratch_read(".cluster.log");
    cr_assert_eq(status, UNAVAILABLE, "%s", why);
    cr_log_warn("%s was SKIPPED: %s", criterion_current_test->name, why);
    cr_skip_test("%s", why);
}

void cluster_start(const char *site_lines)
{
    scratch_enter();
    const char *site = scratch_read(test_source("campaigns/sites/local.yaml"));
    int length = (int)(strstr(site_lines, "launcher:") ? (size_t)(strstr(site, "launcher:") - site)
                                                       : strlen(site));
    scratch_write("site.yaml", test_format("%.*s%s\n", length, site, site_lines));
    launch_cluster();
}

void cluster_restart(void)
{
    close_and_wait();
    launch_cluster();
}

void cluster_stop(void)
{
    if (cluster.process > 0)
        close_and_wait();
    scratch_leave();
}

struct outcome on_cluster(const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    scratch_write(".command", buffer_text(&line));
    buffer_release(&line);
    cr_assert_eq(write(cluster.requests, "\n", 1), 1);
    int status = read_answer();
    return (struct outcome){status, scratch_read(".out"), scratch_read(".err")};
}

void cluster_await(const char *condition)
{
    expect_status(on_cluster("until %s; do sleep 0.1; done", condition), 0);
}

void write_campaign(const char *script, const char *lines)
{
    scratch_write("work.sh", script);
    scratch_write("c.yaml",
                  test_format("schema: evenarm.campaign/1\nname: c\n"
                              "command: [sh, work.sh, '{arm}']\n%s\n%s",
                              lines,
                              strstr(lines, "arms:") ? "" : "arms: [{name: a}, {name: b}]\n"));
}

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *cluster_status(void)
{
    expect_status(on_cluster("evenarm status out --json status.json"), 0);
    const json_t *status = scratch_read_json("status.json");
    const char *text = "";
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (json_object_get(status, "stages"), i, row)
        text = test_format("%s%s %s; ", text, member(row, "stage"), member(row, "state"));
    json_array_foreach (json_object_get(status, "cells"), i, row)
        text = test_format("%s%s %s %lld/%lld; ", text, member(row, "cell"), member(row, "state"),
                           json_integer_value(json_object_get(row, "reps")),
                           json_integer_value(json_object_get(row, "planned")));
    return text;
}

static bool add_placement(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct buffer *text = context;
    size_t first = 0;
    for (size_t i = 1; i <= record->per_rank_count; i++) {
        bool last = i == record->per_rank_count;
        if (last || strcmp(record->per_rank[i].host, record->per_rank[first].host) != 0) {
            buffer_printf(text, "%zu%c", i - first, last ? ' ' : '+');
            first = i;
        }
    }
    return true;
}

const char *placements(const char *cell)
{
    struct error error;
    struct buffer text = {0};
    struct run_folder *folder = run_folder_open("out", &error);
    struct record_visitor visitor = {.record = add_placement, .context = &text};
    cr_assert(folder && run_folder_visit_records(folder, campaign_find_cell(folder->campaign, cell),
                                                 visitor, &error),
              "%s", error.message);
    run_folder_destroy(folder);
    const char *result = test_format("%s", buffer_text(&text));
    buffer_release(&text);
    return result;
}
