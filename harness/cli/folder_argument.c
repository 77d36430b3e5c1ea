#include "harness/cli/folder_argument.h"

error_t folder_argument_parse(int key, const char *value, struct argp_state *state,
                              const char **folder)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "give the run folder");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (*folder)
        argp_error(state, "give one run folder; \"%s\" is a second", value);
    *folder = value;
    return 0;
}
