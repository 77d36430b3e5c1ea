#include "schemas/record/profile.h"

#include "schemas/util/json_struct.h"

/* Keeps every sum of times finite. */
#define MOST_SECONDS 1e15

static const struct json_member profile_members[] = {
    MEMBER(launch_profile, gap, TEXT, OPTIONAL),
    MEMBER(launch_profile, period_seconds, REAL, OPTIONAL),
    {0},
};

static const struct json_member stack_members[] = {
    MEMBER(profile_stack, function, TEXT, REQUIRED),
    MEMBER(profile_stack, object, TEXT, OPTIONAL),
    MEMBER(profile_stack, callers, TEXT, OPTIONAL),
    MEMBER(profile_stack, file, TEXT, OPTIONAL),
    MEMBER(profile_stack, line, INT, OPTIONAL),
    MEMBER(profile_stack, line_hash, INT64, OPTIONAL),
    MEMBER(profile_stack, seconds, REAL, REQUIRED),
    {0},
};

static const struct json_member rank_members[] = {
    MEMBER(profile_rank, rank, INT, REQUIRED),
    MEMBER(profile_rank, compute_seconds, REAL, REQUIRED),
    MEMBER(profile_rank, mpi_seconds, REAL, REQUIRED),
    {0},
};

json_t *profile_to_json(const struct launch_profile *profile)
{
    json_t *object = json_struct_to_json(NULL, profile_members, profile);
    json_object_set_new(object, "stacks",
                        json_struct_to_array(stack_members, profile->stacks, profile->stack_count,
                                             sizeof *profile->stacks));
    json_object_set_new(object, "ranks",
                        json_struct_to_array(rank_members, profile->ranks, profile->rank_count,
                                             sizeof *profile->ranks));
    return object;
}

static bool is_time(double seconds)
{
    return seconds >= 0 && seconds < MOST_SECONDS;
}

static bool has_valid_times(const struct launch_profile *profile)
{
    bool valid = is_time(profile->period_seconds);
    for (size_t i = 0; i < profile->stack_count; i++)
        valid &= is_time(profile->stacks[i].seconds);
    for (size_t i = 0; i < profile->rank_count; i++)
        valid &=
            is_time(profile->ranks[i].compute_seconds) && is_time(profile->ranks[i].mpi_seconds);
    return valid;
}

bool profile_from_json(const json_t *object, const char *name, struct arena *arena,
                       struct launch_profile *profile, struct error *error)
{
    *profile = (struct launch_profile){.attempted = object != NULL};
    if (!object)
        return true;
    if (!json_struct_from_json(profile_members, object, name, arena, profile, error))
        return false;
    profile->stacks =
        json_struct_from_array(stack_members, json_object_get(object, "stacks"),
                               sizeof *profile->stacks, name, arena, &profile->stack_count, error);
    if (!profile->stacks)
        return false;
    profile->ranks =
        json_struct_from_array(rank_members, json_object_get(object, "ranks"),
                               sizeof *profile->ranks, name, arena, &profile->rank_count, error);
    if (!profile->ranks)
        return false;
    return has_valid_times(profile) || error_at(error, (struct place){.file = name},
                                                "a time in the profile is negative or too large");
}
