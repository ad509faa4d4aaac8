/* CACHE/KEY/VERSION/ holds a build, where KEY covers the sources and flags, and VERSION the headers
 * that the build turned out to read. Its file "headers" records them, and "contents" holds a
 * digest of its files, then their names. */
#include "judge/cache.h"

#include "config.h"
#include "judge/headers.h"
#include "judge/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { DAY = 24 * 60 * 60, KEEP_DAYS = 14, KEY_LENGTH = 64 };

/* Change it with the way in which anything is built. */
#define RECIPE "2"

static void checksum_program(GChecksum *sum, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    g_autofree char *identity = g_strdup_printf("%s %lld %lld", path, (long long)status.st_size,
                                                (long long)status.st_mtime);
    checksum_text(sum, identity);
}

GChecksum *cache_key_new(const char *purpose)
{
    GChecksum *key = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_text(key, PACKAGE_VERSION " " RECIPE);
    checksum_text(key, purpose);
    checksum_program(key, places()->nvcc);
    checksum_program(key, places()->host_compiler);
    checksum_text(key, places()->nvcc_flags);
    for (const char *const *name =
             WORDS("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH");
         *name; name++)
        checksum_text(key, g_getenv(*name));
    return key;
}

/* A home folder that cannot be written to costs only the sharing of builds between runs. */
static char *fallback;
static pid_t fallback_owner;

static void remove_fallback(void)
{
    if (getpid() == fallback_owner)
        files_remove_tree(fallback);
}

static const char *cache_folder(const Context *context)
{
    const char *usual = places()->cache;
    if (context->cache)
        return context->cache;
    if (!fallback && (!files_make_folder(usual, NULL) || access(usual, W_OK) != 0)) {
        fallback = g_dir_make_tmp("warpschool-XXXXXX", NULL);
        fallback_owner = getpid();
        if (fallback)
            atexit(remove_fallback);
    }
    return fallback ? fallback : usual;
}

/* Of the files of an entry that a list names, one to a line. */
static char *digest_contents(const char *entry, const char *list)
{
    /* This guards against accidents, for which the quickest hash will do. */
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_auto(GStrv) names = g_strsplit(list, "\n", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(entry, *name, NULL);
        struct stat status = {0};
        stat(path, &status);
        checksum_text(sum, *name);
        checksum_text(sum, status.st_mode & S_IXUSR ? "runs" : "");
        checksum_file(sum, S_ISREG(status.st_mode) ? path : "");
    }
    return g_strdup(g_checksum_get_string(sum));
}

static bool is_intact(const char *entry)
{
    g_autofree char *text = files_read_in(entry, "contents");
    g_auto(GStrv) parts = g_strsplit(text ? text : "", "\n", 2);
    g_autofree char *digest = parts[0] && parts[1] ? digest_contents(entry, parts[1]) : NULL;
    return digest && g_str_equal(digest, parts[0]);
}

char *cache_find(const Context *context, GChecksum *key)
{
    g_autofree char *folder =
        g_build_filename(cache_folder(context), g_checksum_get_string(key), NULL);
    g_autoptr(GPtrArray) versions = files_list(folder);
    for (guint i = 0; i < versions->len; i++) {
        g_autofree char *entry = g_build_filename(folder, versions->pdata[i], NULL);
        g_autofree char *headers = files_read_in(entry, "headers");
        g_autofree char *version = headers ? headers_version(headers) : NULL;
        if (g_strcmp0(version, versions->pdata[i]) == 0 && is_intact(entry)) {
            utime(folder, NULL);
            return g_steal_pointer(&entry);
        }
    }
    return NULL;
}

static bool is_older(const char *path, time_t seconds)
{
    struct stat status;
    return stat(path, &status) != 0 || time(NULL) - status.st_mtime > seconds;
}

/* Once a day, drops unused entries and the scratch folders of killed runs. */
static void prune(const char *cache)
{
    g_autofree char *stamp = g_build_filename(cache, ".pruned", NULL);
    if (!is_older(stamp, DAY) || !files_write(stamp, "", 0, NULL))
        return;
    g_autoptr(GPtrArray) names = files_list(cache);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(cache, name, NULL);
        bool is_key = strspn(name, "0123456789abcdef") == KEY_LENGTH;
        if ((is_key && is_older(path, KEEP_DAYS * DAY)) ||
            (g_str_has_prefix(name, "warpschool-scratch-") && is_older(path, DAY)))
            files_remove_tree(path);
    }
}

char *cache_scratch(const Context *context, GError **error)
{
    const char *cache = cache_folder(context);
    if (!files_make_folder(cache, error))
        return NULL;
    prune(cache);
    g_autofree char *path = g_build_filename(cache, "warpschool-scratch-XXXXXX", NULL);
    if (g_mkdtemp_full(path, 0755))
        return g_steal_pointer(&path);
    setup_error(error, "cannot make a folder in %s: %s", cache, g_strerror(errno));
    return NULL;
}

static void keep_only(const char *scratch, const char *const *suffixes)
{
    g_autoptr(GPtrArray) names = files_list(scratch);
    for (guint i = 0; i < names->len; i++) {
        const char *suffix = strrchr(names->pdata[i], '.');
        g_autofree char *path = g_build_filename(scratch, names->pdata[i], NULL);
        if (!suffix || !g_strv_contains(suffixes, suffix))
            files_remove_tree(path);
    }
}

static bool seal(const char *scratch, const char *headers, GError **error)
{
    g_autofree char *record = g_build_filename(scratch, "headers", NULL),
                    *contents = g_build_filename(scratch, "contents", NULL);
    if (!files_write(record, headers, -1, error))
        return false;
    g_autoptr(GPtrArray) names = files_list(scratch);
    g_autofree char *list = g_strjoinv("\n", (char **)words_argv(names));
    g_autofree char *digest = digest_contents(scratch, list);
    g_autofree char *text = g_strconcat(digest, "\n", list, NULL);
    return files_write(contents, text, -1, error);
}

/* Another run may store the same build meanwhile, and start to use it. So only what is damaged is
 * replaced, and by one run at a time. */
static bool put_in_place(const char *scratch, const char *folder, const char *entry, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        unlink(folder);
    if (!files_make_folder(folder, error))
        return false;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool is_there = is_intact(entry);
    if (!is_there) {
        files_remove_tree(entry);
        is_there = rename(scratch, entry) == 0 || is_intact(entry) ||
                   setup_error(error, "cannot store %s: %s", entry, g_strerror(errno));
    }
    close(lock);
    return is_there;
}

char *cache_store(GChecksum *key, const char *scratch, const char *headers,
                  const char *const *suffixes, GError **error)
{
    g_autofree char *version = headers_version(headers), *cache = g_path_get_dirname(scratch);
    g_autofree char *folder = g_build_filename(cache, g_checksum_get_string(key), NULL);
    g_autofree char *entry = g_build_filename(folder, version, NULL);
    keep_only(scratch, suffixes);
    bool is_stored = seal(scratch, headers, error) && put_in_place(scratch, folder, entry, error);
    files_remove_tree(scratch);
    return is_stored ? g_steal_pointer(&entry) : NULL;
}
