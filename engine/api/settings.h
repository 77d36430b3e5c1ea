/* An engine's settings, from "key=value,key=value". Text can gain keys without breaking the ABI. */
#ifndef EVENARM_ENGINE_API_SETTINGS_H
#define EVENARM_ENGINE_API_SETTINGS_H

#include "engine/core/core.h"

/* Cuts up `text`, which `options` then points into. */
bool settings_parse(char *text, struct core_options *options, struct error *error);

#endif
