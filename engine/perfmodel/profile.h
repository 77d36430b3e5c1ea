/* How a count is spread over the gates or layers of a circuit, in bins a third of an octave wide.
 * Owners are as good as random, so this is all that is needed to say how many partitions, slots or
 * messages that count will fill in a world of any size. Start from `{0}`. Pure. */
#ifndef EVENARM_ENGINE_PERFMODEL_PROFILE_H
#define EVENARM_ENGINE_PERFMODEL_PROFILE_H

enum {
    PROFILE_BINS = 128
};

struct profile {
    double gates[PROFILE_BINS];
    double items[PROFILE_BINS];
};

/* A gate without items is left out. */
void profile_add(struct profile *profile, double items);

/* The same shape, over `more_gates` times the gates and with `items` in all. */
struct profile profile_stretch(const struct profile *profile, double more_gates, double items);

/* The cells that get at least one item, summed over the gates, if each gate throws its items into
 * `cells` cells at random. */
double profile_occupied(const struct profile *profile, double cells);

/* The fullest of those cells, summed over the gates, over the mean cell: 1 for an even spread. */
double profile_imbalance(const struct profile *profile, double cells);

/* The share of all items that is in gates with fewer than `items`. */
double profile_share_below(const struct profile *profile, double items);

/* About how many of `items` fall into the fullest of `cells` cells. */
double fullest_cell(double items, double cells);

#endif
