/* A command as a user wrote it: a list of words, or one line of text. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_COMMAND_LINE_H
#define EVENARM_SCHEMAS_CAMPAIGN_COMMAND_LINE_H

#include "schemas/yaml/yaml.h"

struct command_line {
    const char **words; /* templates, followed by NULL */
    size_t count;       /* 0 if there is no command */
    bool shell;         /* then the one word is a script for /bin/sh */
    struct place place;
};

/* Splits `text` into words as a shell would, so that no shell stands between the harness and the
 * program. Text that needs one (pipes, redirections, globs, $, built-ins) becomes a script. An
 * empty text or an open quote is bad input at `place`. */
bool command_line_split(const char *text, struct place place, struct arena *arena,
                        struct command_line *line, struct error *error);

/* A list of words, or a text to split. A NULL node leaves `*line` alone; [] empties it. */
bool command_line_read(const struct yaml_node *node, struct arena *arena, struct command_line *line,
                       struct error *error);

#endif
