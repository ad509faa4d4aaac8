#include "hub.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* The file gets its name only once it is whole. */
static bool download(const char *model, const char *file, const char *path, GError **error)
{
    const char *mirror = g_getenv("HF_ENDPOINT");
    g_autofree char *url =
        g_strdup_printf("%s/%s/resolve/main/%s",
                        mirror && *mirror ? mirror : "https://huggingface.co", model, file);
    g_autofree char *partial = g_strdup_printf("%s.%d.part", path, getpid());
    const char *const *curl = WORDS("curl", "--fail", "--location", "--show-error",
                                    isatty(STDERR_FILENO) ? "--progress-bar" : "--silent",
                                    "--output", partial, "--url", url);
    g_printerr("Downloading %s to %s\n", file, path);
    int status;
    if (!g_spawn_sync(NULL, (char **)curl, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                      &status, NULL))
        return setup_error(error, "downloading a model needs curl; install it, or give a folder");
    if (status != 0) {
        g_unlink(partial);
        return setup_error(error, "'%s' is not a folder, and %s could not be downloaded", model,
                           url);
    }
    return g_rename(partial, path) == 0 ||
           setup_error(error, "cannot write %s: %s", path, g_strerror(errno));
}

char *hub_fetch(const char *model, const char *const *files, GError **error)
{
    if (!g_regex_match_simple("^\\w[\\w.-]*(/\\w[\\w.-]*)?$", model, G_REGEX_RAW, 0)) {
        setup_error(error, "'%s' is neither a folder nor a model's name", model);
        return NULL;
    }
    g_autofree char *folder =
        g_build_filename(g_get_user_cache_dir(), "warpschool-models", model, NULL);
    if (!files_make_folder(folder, error))
        return NULL;
    for (; *files; files++) {
        g_autofree char *path = g_build_filename(folder, *files, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) && !download(model, *files, path, error))
            return NULL;
    }
    return g_steal_pointer(&folder);
}
