#include "harness/cli/predict_options.h"

#include "collator/collate.h"

enum {
    KEY_PREDICT_FROM = 0x500,
    KEY_IGNORE_PREDICTIONS,
};

static const struct argp_option argp_options[] = {
    {"predict-from", KEY_PREDICT_FROM, "PATH", 0,
     "Expect the time and memory of this run folder, or of this database's latest run", 0},
    {"ignore-predictions", KEY_IGNORE_PREDICTIONS, NULL, 0,
     "Go on with a cell that is predicted not to fit, and fill in no requests", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct predict_options *options = state->input;
    if (key == KEY_PREDICT_FROM)
        options->earlier = text;
    else if (key == KEY_IGNORE_PREDICTIONS)
        options->advisory = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp predict_options_argp = {.options = argp_options, .parser = parse};

bool predict_options_prepare(struct campaign *campaign, const struct predict_options *options,
                             struct campaign_prediction **predicted, struct error *error)
{
    *predicted = NULL;
    if (campaign->predictor.count == 0 && !options->earlier)
        return true;
    /* Predictions may take minutes, and a mistake in an assertion should not wait for them. */
    if (!collate_check_campaign(campaign, error))
        return false;
    *predicted = predict_create(campaign, options, error);
    if (!*predicted || !predict_admit(*predicted, error)) {
        struct error cause = *error;
        return error_set(error, cause.status, "%s%s", cause.message,
                         cause.status == STATUS_INCOMPLETE && !options->advisory
                             ? "\nTo go on anyway, add --ignore-predictions"
                             : "");
    }
    if (options->queued && !options->advisory)
        predict_fill_requests(*predicted, campaign);
    return true;
}
