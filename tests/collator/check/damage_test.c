/* Whatever happens to the folder of a failing run, it never passes. */
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/random.h"
#include "tests/collator/check/judged.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(damage, .init = scratch_enter, .fini = judged_leave, .timeout = 300);

/* Only the last launch breaks the assertion, so nearly any loss or edit would hide the failure. */
#define GOOD "\"n\": 1111"
#define BAD "\"n\": 7777"
#define CAMPAIGN \
    "arms: [{name: old}, {name: new}]\ncompare: [wall_seconds]\nassert: [{holds: new.n < 2000}]\n"

static const struct plan {
    const char *yaml;
    int reps;
    enum stop_reason reason;
} plans[] = {
    {"reps: 5\n", 5, STOP_REPS},
    {"reps: 6\npairing: block\n", 6, STOP_REPS},
    {"reps: auto\n", 14, STOP_DECIDED},
    {"reps: auto\nmax_reps: 6\nmax_time: 1h\n", 6, STOP_MAX_REPS},
    {"reps: auto\nmax_time: 1h\n", 6, STOP_MAX_TIME},
};

/* The records follow these, in the order in which they were written. */
enum {
    DATABASE,
    RUN,
    FROZEN,
    ALLOCATION,
    FIRST_RECORD,
    MOST_FILES = 40
};

struct saved_file {
    const char *path;
    char *bytes;
    size_t size;
    bool touched;
};

struct victim {
    struct made_run *run;
    struct saved_file files[MOST_FILES];
    size_t count;
    uint64_t seed;
    bool forges; /* the planted fault: an edited record gets a right checksum */
};

static void put_file(const char *path, const char *bytes, size_t size)
{
    struct error error;
    cr_assert(file_write(path, bytes, size, 0, &error), "%s", error.message);
}

static void write_allocation(struct victim *victim, struct cell_stop *stop)
{
    struct error error;
    struct allocation allocation = {.id = victim->run->allocation.text,
                                    .run = victim->run->folder->id,
                                    .stops = stop,
                                    .stop_count = stop != NULL};
    cr_assert(run_folder_write_allocation(victim->run->folder, &allocation, &error));
}

static void make_victim(struct victim *victim, const char *name, const struct plan *plan)
{
    struct made_run *run = victim->run = judged_start(name, test_format("%s" CAMPAIGN, plan->yaml));
    struct saved_file *files = victim->files;
    files[DATABASE].path = test_format("%s/results.db", name);
    files[RUN].path = test_format("%s/run.json", name);
    files[FROZEN].path = test_format("%s/campaign.yaml", name);
    files[ALLOCATION].path = test_format("%s/allocations/%s.json", name, run->allocation.text);
    victim->count = FIRST_RECORD;
    for (int rep = 0; rep < plan->reps; rep++) {
        files[victim->count++].path = made_run_add(run, "default", "old", rep, "n=1111");
        files[victim->count++].path = made_run_add(
            run, "default", "new", rep,
            rep + 1 < plan->reps ? "wall_seconds=0.5 n=1111" : "wall_seconds=0.5 n=7777");
    }
    write_allocation(victim,
                     &(struct cell_stop){"default", plan->reason, plan->reps, 2 * plan->reps,
                                         run->folder->campaign->max_seconds});
    const struct report *report = judged();
    cr_assert_eq(report->status, STATUS_FAILED, "%s", judged_findings(report));
    struct error error;
    for (size_t i = 0; i < victim->count; i++)
        cr_assert(files[i].bytes = file_read(files[i].path, MEBIBYTE, &files[i].size, &error));
}

static size_t draw(struct victim *victim, size_t count)
{
    return (size_t)random_below(&victim->seed, count);
}

static struct saved_file *touch(struct victim *victim, size_t index)
{
    victim->files[index].touched = true;
    return &victim->files[index];
}

/* Any file, and half of the time the record that fails. */
static struct saved_file *touch_any(struct victim *victim)
{
    return touch(victim, draw(victim, 2) ? victim->count - 1 : draw(victim, victim->count));
}

static void kill_run(struct victim *victim)
{
    int launches = (int)draw(victim, victim->count - FIRST_RECORD);
    for (size_t i = FIRST_RECORD + (size_t)launches; i < victim->count; i++)
        unlink(touch(victim, i)->path);
    struct cell_stop stop = {"default", STOP_INTERRUPT, launches / 4 * 2, launches, 3600};
    touch(victim, ALLOCATION);
    write_allocation(victim, draw(victim, 2) ? &stop : NULL);
}

static void delete_last_records(struct victim *victim)
{
    for (size_t i = 1, count = 1 + draw(victim, 8); i <= count; i++)
        unlink(touch(victim, victim->count - i)->path);
}

static void delete_file(struct victim *victim)
{
    const char *path = touch_any(victim)->path;
    unlink(path);
    if (draw(victim, 2))
        cr_assert_eq(mkfifo(path, 0600), 0);
}

static void copy_file(struct victim *victim)
{
    const struct saved_file *from = &victim->files[draw(victim, victim->count)];
    put_file(touch_any(victim)->path, from->bytes, from->size);
}

static void corrupt_file(struct victim *victim)
{
    struct saved_file *file = touch_any(victim);
    size_t place = draw(victim, file->size);
    char byte = file->bytes[place];
    file->bytes[place] = (char)(byte ^ (1 << draw(victim, 7)));
    put_file(file->path, file->bytes, draw(victim, 4) ? file->size : place);
    file->bytes[place] = byte;
}

static void replace_text(const struct saved_file *file, const char *old, const char *new)
{
    const char *found = strstr(file->bytes, old);
    cr_assert_not_null(found, "%s in %s", old, file->path);
    const char *text =
        test_format("%.*s%s%s", (int)(found - file->bytes), file->bytes, new, found + strlen(old));
    put_file(file->path, text, strlen(text));
}

static void edit_record(struct victim *victim)
{
    const struct saved_file *file = touch(victim, victim->count - 1);
    replace_text(file, BAD, GOOD);
    if (draw(victim, 2))
        return;
    struct error error;
    json_t *record = json_read_file(file->path, MEBIBYTE, &error);
    json_object_del(record, "checksum");
    cr_assert(
        (victim->forges ? checksum_write_file : json_write_file)(file->path, record, 0, &error));
}

static void edit_campaign(struct victim *victim)
{
    static const char *const edits[][2] = {
        {"2000", "9000"}, {"assert:", "#"}, {"reps: ", "reps: 2 #"}};
    size_t edit = draw(victim, ARRAY_COUNT(edits));
    replace_text(touch(victim, draw(victim, 2) ? FROZEN : RUN), edits[edit][0], edits[edit][1]);
}

static void edit_database(struct victim *victim)
{
    static const char *const edits[] = {
        "UPDATE stored_value SET value = 1111 WHERE value = 7777",
        "UPDATE stored_value SET value = 1111",
        "DELETE FROM stored_value WHERE value = 7777",
        "DELETE FROM stored_launch WHERE rep > 3; UPDATE stored_cell SET planned = 4",
        "UPDATE stored_launch SET standing = 'withdrawn' WHERE rep > 3",
        "UPDATE stored_launch SET arm = 1 - arm",
        "UPDATE stored_arm SET name = iif(name = 'old', 'new', 'old')",
        "UPDATE stored_metric SET name = iif(metric = 0, 'n', 'x' || metric)",
        "UPDATE stored_run SET status = 0; UPDATE stored_assertion SET outcome = 'holds'",
    };
    sqlite3 *database = NULL;
    cr_assert_eq(sqlite3_open(touch(victim, DATABASE)->path, &database), SQLITE_OK);
    const char *sql =
        test_format("PRAGMA synchronous = OFF; %s", edits[draw(victim, ARRAY_COUNT(edits))]);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK, "%s", sql);
    sqlite3_close(database);
}

static bool passes(struct victim *victim)
{
    /* The database is written to disk, so it is used only in some trials. */
    bool keeps_database = victim->files[DATABASE].touched || draw(victim, 8) == 0;
    victim->files[DATABASE].touched = keeps_database;
    struct error error;
    struct report *report = collate_folder(
        &(struct collate_options){.folder = victim->run->path, .transient = !keeps_database},
        &error);
    bool passed = report && report->status == STATUS_OK;
    report_destroy(report);
    return passed;
}

static void repair(struct victim *victim)
{
    for (size_t i = 0; i < victim->count; i++) {
        struct saved_file *file = &victim->files[i];
        if (file->touched)
            put_file(file->path, file->bytes, file->size);
        file->touched = false;
    }
}

/* Returns the first trial in which the damaged run passes, or -1. */
static int find_pass(size_t plan, bool forges)
{
    static void (*const damages[])(struct victim *) = {
        kill_run,     delete_last_records, delete_file,   copy_file,
        corrupt_file, edit_record,         edit_campaign, edit_database};
    struct victim victim = {.seed = 13 + plan, .forges = forges};
    make_victim(&victim, test_format("run%zu", plan), &plans[plan]);
    int found = -1;
    for (int trial = 0; found < 0 && trial < 1000 / (int)ARRAY_COUNT(plans); trial++) {
        damages[draw(&victim, ARRAY_COUNT(damages))](&victim);
        found = passes(&victim) ? trial : -1;
        repair(&victim);
    }
    cr_expect_eq(judged()->status, STATUS_FAILED);
    for (size_t i = 0; i < victim.count; i++)
        free(victim.files[i].bytes);
    return found;
}

Test(damage, a_failing_run_never_passes)
{
    for (size_t plan = 0; plan < ARRAY_COUNT(plans); plan++) {
        int trial = find_pass(plan, false);
        cr_expect_eq(trial, -1, "trial %d passes under %s", trial, plans[plan].yaml);
    }
}

Test(damage, the_search_finds_a_planted_fault)
{
    cr_expect_geq(find_pass(0, true), 0);
}
