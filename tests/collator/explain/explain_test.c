/* What is concluded from made-up profiles. */
#include "collator/explain/explain.h"
#include "collator/plot/plot.h"
#include "tests/support/support.h"

enum {
    REPS = 4
};

static struct dataset_launch launches[REPS][2];
static struct arena arena;

/* One cell with the arms "old" and "new", whose launches the test fills. */
static const struct dataset *make_data(void)
{
    static struct dataset_arm arms[] = {{.name = "old", .baseline = DATASET_NONE}, {.name = "new"}};
    static const struct dataset_launch *pointers[REPS][2];
    static struct dataset_rep reps[REPS];
    static struct dataset_cell cell = {.name = "only", .reps = reps, .rep_count = REPS};
    static struct dataset data = {.arms = arms, .arm_count = 2, .cells = &cell, .cell_count = 1};
    for (int rep = 0; rep < REPS; rep++) {
        reps[rep] = (struct dataset_rep){rep, true, pointers[rep]};
        for (int arm = 0; arm < 2; arm++) {
            pointers[rep][arm] = &launches[rep][arm];
            launches[rep][arm].profile = (struct launch_profile){
                .attempted = true,
                .period_seconds = 0.001,
                .stacks = arena_alloc(&arena, 8, sizeof(struct profile_stack)),
                .ranks = arena_alloc(&arena, 8, sizeof(struct profile_rank))};
        }
    }
    return &data;
}

static void release(void)
{
    arena_release(&arena);
}

TestSuite(explanation, .fini = release);

static void add(int rep, int arm, struct profile_stack stack)
{
    struct launch_profile *profile = &launches[rep][arm].profile;
    profile->stacks[profile->stack_count++] = stack;
}

Test(explanation, a_change_is_noise_unless_it_passes_both_counting_and_the_spread_of_reps)
{
    const struct dataset *data = make_data();
    for (int rep = 0; rep < REPS; rep++) {
        add(rep, 0, (struct profile_stack){"erratic", .seconds = 1});
        add(rep, 1, (struct profile_stack){"erratic", .seconds = rep ? 1 : 9});
        add(rep, 0, (struct profile_stack){"faster", .seconds = 1});
        add(rep, 1, (struct profile_stack){"faster", .seconds = 0.5});
        add(rep, 1, (struct profile_stack){"rare", .seconds = 0.001});
    }
    struct function_changes changes = function_changes_find(data, 0, 1, &arena);
    cr_assert_eq(changes.count, 3);
    cr_expect_str_eq(changes.items[0].function, "erratic");
    cr_expect(changes.items[0].arm_seconds == 3 && changes.items[0].baseline_seconds == 1);
    cr_expect(changes.items[0].within_noise && changes.items[2].within_noise);
    cr_expect_str_eq(changes.items[1].function, "faster");
    cr_expect_not(changes.items[1].within_noise);
    cr_expect_eq(function_changes_find(data, 0, 0, &arena).count, 0);
}

Test(explanation, a_hot_line_that_only_moved_is_not_blamed)
{
    const struct dataset *data = make_data();
    for (int rep = 0; rep < REPS; rep++) {
        add(rep, 0, (struct profile_stack){"f", .file = "f.c", 10, 77, 5});
        add(rep, 1, (struct profile_stack){"f", .file = "f.c", 10, 88, 1});
        add(rep, 1, (struct profile_stack){"f", .file = "f.c", 11, 77, 5});
    }
    cr_expect_eq(function_changes_find(data, 0, 1, &arena).items[0].line, 10);
}

Test(explanation, a_rank_is_named_only_if_it_is_slow_in_most_reps)
{
    const struct dataset *data = make_data();
    for (int rep = 0; rep < REPS; rep++) {
        for (int arm = 0; arm < 2; arm++) {
            struct launch_profile *profile = &launches[rep][arm].profile;
            profile->rank_count = 3;
            for (int rank = 0; rank < 3; rank++) {
                bool slow = rank == (arm ? 2 : rep % 3);
                profile->ranks[rank] = (struct profile_rank){rank, slow ? 4 : 1, slow ? 0 : 3};
            }
        }
    }
    cr_expect_null(rank_times_find(data->cells, 0, &arena).awaited);
    struct rank_times times = rank_times_find(data->cells, 1, &arena);
    cr_assert_not_null(times.awaited);
    cr_expect(times.awaited->rank == 2 && times.others_mpi_seconds == 3);
}

Test(explanation, names_stay_text_in_the_flame_graph)
{
    const struct dataset *data = make_data();
    add(0, 1, (struct profile_stack){"operator<", .callers = "<b>&;", .seconds = 1});
    struct document document = {0};
    plot_add_flames(&document, data);
    cr_assert_eq(document.count, 1);
    expect_contains(document.blocks[0].code, "operator&lt;");
    expect_contains(document.blocks[0].code, "&lt;b&gt;&amp;");
    expect_lacks(document.blocks[0].code, "<b>");
    document_release(&document);
}
