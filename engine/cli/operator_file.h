/* The evolved operator as a sum, one term to a line, which --observable-file reads back. */
#ifndef EVENARM_ENGINE_CLI_OPERATOR_FILE_H
#define EVENARM_ENGINE_CLI_OPERATOR_FILE_H

#include "engine/cli/session.h"

/* Streams the terms, since the text may be larger than memory. A plain file takes its name only
 * once it is whole; "-" is standard output. */
bool operator_file_write(struct run_state *session, const char *path, struct error *error);

#endif
