/* Puts a map together for the parser. */
#ifndef EVENARM_SCHEMAS_YAML_MAP_H
#define EVENARM_SCHEMAS_YAML_MAP_H

#include "schemas/yaml/yaml.h"

/* Gives `node` the keys and values that alternate in `parts`, with `<<` merges worked in. A
 * repeated key is bad input. */
bool map_assemble(const struct yaml_node *parts, size_t count, struct arena *arena,
                  struct yaml_node *node, struct error *error);

#endif
