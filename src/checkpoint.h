/* A GPT-2 as the model hub keeps it: a folder with a configuration, weights and a vocabulary. */
#ifndef WARPSCHOOL_CHECKPOINT_H
#define WARPSCHOOL_CHECKPOINT_H

#include "base/process.h"

#include <jansson.h>
#include <stdint.h>

enum { CHECKPOINT_CONTEXT = 1024 }; /* tokens in one text */

typedef struct {
    int64_t offset, floats;
} Tensor;

typedef struct {
    char *folder, *weights; /* paths */
    int layers, width, vocabulary, end_of_text;
    GArray *tensors; /* of Tensor, in the order of the exercise's gpt2.h */
} Checkpoint;

/* A folder, or else a model's name on the hub, which is downloaded once. It is refused unless the
 * exercise's contract covers it. */
Checkpoint *checkpoint_open(const char *name, GError **error);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

json_t *checkpoint_read_json(const char *folder, const char *name, GError **error);

#endif
