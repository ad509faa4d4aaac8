/* What grading keeps in its output folder between runs: the seed, and a result for each distinct
 * file. A result is named after all that decides it, so it is never stale, identical files share
 * it, and a run that was killed loses only the files in hand.
 *
 *     seed.json
 *     .state/queue/KEY     a source that has no verdict yet; whoever is judging it holds its lock
 *     .state/results/KEY   JSON
 */
#ifndef WARPSCHOOL_GRADE_STORE_H
#define WARPSCHOOL_GRADE_STORE_H

#include "grade/assignment.h"

typedef struct {
    const Assignment *assignment;
    char *folder, *state;
    char *nvcc; /* this machine's version, such as 13.0.88 */
    uint64_t seed;
    GStrv digests; /* of each item's exercise */
    int lock;
} Store;

/* Makes the folder if need be, and keeps other runs out of it. A NULL seed means the stored one,
 * or else a new one. */
Store *store_open(const char *folder, const Assignment *assignment, const char *seed,
                  GError **error);

/* For a process that helps the run that has the folder open. */
Store *store_join(const char *folder, const Assignment *assignment, GError **error);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* The seed in a file, which is made first if it is absent. */
char *seed_file_load(const char *path, GError **error);

char *store_key(const Store *store, const Item *item, GBytes *source);
const Item *store_key_item(const Store *store, const char *key); /* or NULL */
char *store_queue_path(const Store *store, const char *key);

/* NULL if there is none. It may record a fault of the machine, and then is not final. */
json_t *store_result(const Store *store, const char *key);
bool store_is_final(const Store *store, const char *key);
bool store_enqueue(const Store *store, const char *key, GBytes *source, GError **error);
bool store_save(const Store *store, const char *key, json_t *result, GError **error);

/* The queue's keys, sorted, once those that are not in the set have been dropped. */
GPtrArray *store_settle_queue(const Store *store, GHashTable *wanted);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)
const char *json_text(const json_t *object, const char *key); /* "" if absent */

#endif
