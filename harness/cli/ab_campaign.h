/* The campaign that an `evenarm ab`, `bisect` or `scale` command line stands for. */
#ifndef EVENARM_HARNESS_CLI_AB_CAMPAIGN_H
#define EVENARM_HARNESS_CLI_AB_CAMPAIGN_H

#include "schemas/campaign/campaign.h"

/* A top-level key of the campaign, with its value as the user typed it. */
struct ab_setting {
    const char *key;
    const char *value;
    enum ab_kind {
        AB_SCALAR,
        AB_COMMAND, /* braces in it are not variables */
        AB_ITEM,    /* one list item; the settings with this key make up the list */
        AB_ITEMS,   /* like AB_ITEM, but the value is split at commas */
        AB_METRIC,  /* NAME=PATTERN, over standard output */
        AB_ENV,     /* NAME=VALUE; the settings with this key make up the map */
        AB_SUITE,   /* the entry of `metrics` that reads every case of a benchmark program */
        AB_AXIS,    /* a cell key: one value, or several between commas, which give a cell each */
    } kind;
};

/* What `scale` steps, and how far it predicts. */
struct ab_ladder {
    const char *variable; /* whose {NAME} commands may use; NULL for no ladder */
    const char *values;   /* between commas; NULL if the setting "ranks" has them */
    int64_t at;
};

struct ab_request {
    struct text_list commands; /* one for each arm, or one for all */
    struct text_list refs;
    struct text_list names; /* of the first arms */
    bool working_tree;      /* one more arm, after the refs */
    bool stack;             /* compare each arm with the one before it, too */
    bool null;              /* arms may be equal */
    bool omits_job_memory;  /* with ranks, do not compare total_peak_rss_bytes */
    struct ab_ladder ladder;
    struct ab_setting *settings;
    size_t setting_count;
    size_t setting_capacity;
};

/* Keeps the two strings, without copying them. */
void ab_add_setting(struct ab_request *request, const char *key, const char *value,
                    enum ab_kind kind);

/* The last one with this key, or NULL. */
const struct ab_setting *ab_find_setting(const struct ab_request *request, const char *key);

/* Writes the request as campaign YAML and loads it, with paths relative to `folder`. Returns NULL
 * and fills `error`, without a line or column, since the user wrote no file. Free the result with
 * campaign_destroy(). */
struct campaign *ab_campaign(const struct ab_request *request, const char *folder,
                             struct error *error);

/* ab_campaign() for the working directory. */
struct campaign *ab_campaign_here(const struct ab_request *request, struct error *error);

#endif
