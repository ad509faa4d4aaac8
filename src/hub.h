/* Downloads from the model hub, or from the mirror that $HF_ENDPOINT names. */
#ifndef WARPSCHOOL_HUB_H
#define WARPSCHOOL_HUB_H

#include "base/process.h"

/* Fetches those of a model's files that are not yet here, and returns their folder. */
char *hub_fetch(const char *model, const char *const *files, GError **error);

#endif
