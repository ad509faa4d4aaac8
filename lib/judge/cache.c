/* CACHE/KEY/VERSION/ holds a build, where KEY covers the sources and flags, and VERSION the headers
 * that the build turned out to read. Its file "headers" lists them. */
#include "judge/cache.h"

#include "config.h"
#include "judge/places.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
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
    for (const char *const *name = WORDS("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH"); *name;
         name++)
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

static char *version_of(const char *headers)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) paths = g_strsplit(headers, "\n", -1);
    for (char **path = paths; *path; path++) {
        checksum_text(sum, *path);
        checksum_file(sum, *path);
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}

char *cache_find(const Context *context, GChecksum *key)
{
    g_autofree char *folder =
        g_build_filename(cache_folder(context), g_checksum_get_string(key), NULL);
    g_autoptr(GPtrArray) versions = files_list(folder);
    for (guint i = 0; i < versions->len; i++) {
        g_autofree char *entry = g_build_filename(folder, versions->pdata[i], NULL);
        g_autofree char *headers = files_read_in(entry, "headers");
        g_autofree char *version = headers ? version_of(headers) : NULL;
        if (g_strcmp0(version, versions->pdata[i]) == 0) {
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

static bool is_library_header(const char *path)
{
    for (const char *const *dir = places()->library_dirs; *dir; dir++)
        if (g_str_has_prefix(path, *dir))
            return true;
    return false;
}

/* The next name in a make rule, without its escapes. */
static char *next_name(const char **cursor)
{
    const char *at = *cursor;
    while (g_ascii_isspace(*at) || g_str_has_prefix(at, "\\\n"))
        at++;
    GString *name = g_string_new(NULL);
    for (; *at && !g_ascii_isspace(*at); at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$'))
            at++;
        g_string_append_c(name, *at);
    }
    *cursor = at;
    return g_string_free(name, name->len == 0);
}

static void add_headers(GPtrArray *headers, const char *rule, const char *scratch, const char *base)
{
    for (char *name; (name = next_name(&rule)); g_free(name)) {
        if (g_str_has_suffix(name, ":") || is_library_header(name) ||
            (!base && !g_path_is_absolute(name)))
            continue;
        g_autofree char *path =
            g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(base, name, NULL);
        if (!g_str_has_prefix(path, scratch) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !g_ptr_array_find_with_equal_func(headers, path, g_str_equal, NULL))
            g_ptr_array_add(headers, g_steal_pointer(&path));
    }
}

/* Removes what is not worth keeping, and returns the list of headers. */
static char *tidy(const char *scratch, const char *base, const char *const *suffixes)
{
    g_autoptr(GPtrArray) headers = words_new(NULL, NULL), names = files_list(scratch);
    for (guint i = 0; i < names->len; i++) {
        const char *suffix = strrchr(names->pdata[i], '.');
        g_autofree char *path = g_build_filename(scratch, names->pdata[i], NULL);
        g_autofree char *rule = NULL;
        if (g_strcmp0(suffix, ".d") == 0 && g_file_get_contents(path, &rule, NULL, NULL))
            add_headers(headers, rule, scratch, base);
        if (!suffix || !g_strv_contains(suffixes, suffix))
            files_remove_tree(path);
    }
    return g_strjoinv("\n", (char **)words_argv(headers));
}

char *cache_store(GChecksum *key, const char *scratch, const char *base,
                  const char *const *suffixes, GError **error)
{
    g_autofree char *headers = tidy(scratch, base, suffixes), *version = version_of(headers);
    g_autofree char *list = g_build_filename(scratch, "headers", NULL);
    g_autofree char *cache = g_path_get_dirname(scratch);
    g_autofree char *folder = g_build_filename(cache, g_checksum_get_string(key), NULL);
    g_autofree char *entry = g_build_filename(folder, version, NULL);

    bool is_stored = files_write(list, headers, -1, error) && files_make_folder(folder, error);
    /* Another run may have stored the same build meanwhile. */
    if (is_stored && rename(scratch, entry) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        is_stored = setup_error(error, "cannot store %s: %s", entry, g_strerror(errno));
    files_remove_tree(scratch);
    return is_stored ? g_steal_pointer(&entry) : NULL;
}
