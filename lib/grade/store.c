#include "grade/store.h"

#include "config.h"
#include "grade/text.h"
#include "judge/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define SEED_FILE "seed.json"

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_t *load_current(const char *path)
{
    g_autoptr(json_t) json = json_load_file(path, 0, NULL);
    bool is_current = json_integer_value(json_object_get(json, "format")) == GRADE_FORMAT;
    return is_current ? g_steal_pointer(&json) : NULL;
}

static bool save_privately(const char *path, json_t *json, GError **error)
{
    json_object_set_new(json, "format", json_integer(GRADE_FORMAT));
    g_autofree char *text = json_dumps(json, JSON_INDENT(1));
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static bool save_seed(const char *path, const char *seed, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(seed, -1);
    g_autoptr(json_t) json = json_pack("{ss}", "seed", valid);
    return save_privately(path, json, error);
}

char *seed_file_load(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        guint64 bits[2];
        if (getentropy(bits, sizeof bits) != 0) {
            setup_error(error, "cannot draw a seed: %s", g_strerror(errno));
            return NULL;
        }
        g_autofree char *seed = g_strdup_printf("%016lx%016lx", bits[0], bits[1]);
        if (!save_seed(path, seed, error))
            return NULL;
    }
    g_autoptr(json_t) json = load_current(path);
    if (*json_text(json, "seed"))
        return g_strdup(json_text(json, "seed"));
    setup_error(error, "%s is damaged, or is from a newer warpschool", path);
    return NULL;
}

static char *nvcc_version(GError **error)
{
    bool succeeded;
    g_autofree char *said =
        process_run(WORDS(places()->nvcc, "--version"), NULL, &(Context){0}, &succeeded, error);
    g_auto(GStrv) parts = said ? text_match(", V(\\S+)", said) : NULL;
    if (said && !parts)
        setup_error(error, "%s does not work: %s", places()->nvcc, said);
    return parts ? g_strdup(parts[1]) : NULL;
}

Store *store_join(const char *folder, const Assignment *assignment, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    store->assignment = assignment;
    store->folder = g_canonicalize_filename(folder, NULL);
    store->state = g_build_filename(store->folder, ".state", NULL);
    store->lock = -1;
    store->digests = g_new0(char *, assignment->count + 1);
    for (size_t i = 0; i < assignment->count; i++)
        store->digests[i] = judge_exercise_digest(assignment->items[i].exercise);

    g_autofree char *path = g_build_filename(folder, SEED_FILE, NULL);
    g_autofree char *seed = seed_file_load(path, error);
    if (!seed || !(store->nvcc = nvcc_version(error)))
        return NULL;
    /* Hashed, so that data shown in feedback does not give the instructor's phrase away. */
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, seed, -1);
    hash[16] = '\0';
    store->seed = g_ascii_strtoull(hash, NULL, 16);
    return g_steal_pointer(&store);
}

/* Returns the descriptor that holds the lock, or -1. */
static int make_and_lock(const char *folder, GError **error)
{
    for (const char *const *part = WORDS("queue", "results"); *part; part++) {
        g_autofree char *path = g_build_filename(folder, ".state", *part, NULL);
        if (g_mkdir_with_parents(path, 0700) != 0) {
            setup_error(error, "cannot make %s: %s", path, g_strerror(errno));
            return -1;
        }
    }
    g_autofree char *path = g_build_filename(folder, ".state", "lock", NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0) {
        setup_error(error, "cannot write %s: %s", path, g_strerror(errno));
    } else if (lockf(lock, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN)) {
        setup_error(error, "another run is grading into %s", folder);
        close(lock);
        return -1;
    }
    return lock;
}

Store *store_open(const char *folder, const Assignment *assignment, const char *seed,
                  GError **error)
{
    int lock = make_and_lock(folder, error);
    if (lock < 0)
        return NULL;
    g_autofree char *path = g_build_filename(folder, SEED_FILE, NULL);
    Store *store =
        !seed || save_seed(path, seed, error) ? store_join(folder, assignment, error) : NULL;
    if (store)
        store->lock = lock;
    else
        close(lock);
    return store;
}

void store_free(Store *store)
{
    if (store->lock >= 0)
        close(store->lock);
    g_strfreev(store->digests);
    g_free(store->nvcc);
    g_free(store->state);
    g_free(store->folder);
    g_free(store);
}

char *store_key(const Store *store, const Item *item, GBytes *source)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *content = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, source);
    g_autofree char *settings =
        g_strdup_printf("%s %lx %d", PACKAGE_VERSION, store->seed, store->assignment->uses_gpu);
    checksum_text(sum, content);
    checksum_text(sum, settings);
    checksum_text(sum, store->digests[item - store->assignment->items]);
    return g_strdup_printf("%s.%.32s", item->exercise->name, g_checksum_get_string(sum));
}

const Item *store_key_item(const Store *store, const char *key)
{
    g_autofree char *name = g_strndup(key, strcspn(key, "."));
    return assignment_item(store->assignment, name);
}

char *store_queue_path(const Store *store, const char *key)
{
    return g_build_filename(store->state, "queue", key, NULL);
}

json_t *store_result(const Store *store, const char *key)
{
    g_autofree char *path = g_build_filename(store->state, "results", key, NULL);
    return load_current(path);
}

static bool is_final(const json_t *result)
{
    return result && json_integer_value(json_object_get(result, "state")) != VERDICT_ERROR;
}

bool store_is_final(const Store *store, const char *key)
{
    g_autoptr(json_t) result = store_result(store, key);
    return is_final(result);
}

bool store_enqueue(const Store *store, const char *key, GBytes *source, GError **error)
{
    /* Replacing the file would take it from under the lock of a Slurm task that is still at work.
     */
    g_autofree char *path = store_queue_path(store, key);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           files_write(path, g_bytes_get_data(source, NULL), (gssize)g_bytes_get_size(source),
                       error);
}

bool store_save(const Store *store, const char *key, json_t *result, GError **error)
{
    g_autofree char *path = g_build_filename(store->state, "results", key, NULL);
    g_autofree char *queued = store_queue_path(store, key);
    if (!save_privately(path, result, error))
        return false;
    if (is_final(result))
        unlink(queued);
    return true;
}

GPtrArray *store_settle_queue(const Store *store, GHashTable *wanted)
{
    g_autofree char *queue = store_queue_path(store, "");
    g_autoptr(GPtrArray) names = files_list(queue);
    GPtrArray *keys = words_new(NULL, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = store_queue_path(store, names->pdata[i]);
        if (g_hash_table_contains(wanted, names->pdata[i]))
            g_ptr_array_add(keys, g_strdup(names->pdata[i]));
        else
            unlink(path);
    }
    return keys;
}
