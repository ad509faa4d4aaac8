#include "base/files.h"

#include "base/process.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

G_DEFINE_QUARK(warpschool_base_error, base_error)

bool setup_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(BASE_ERROR, BASE_ERROR_SETUP, format, arguments));
    va_end(arguments);
    return false;
}

GPtrArray *files_list(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (name[0] != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, words_compare);
    return names;
}

static void add_tree(GPtrArray *paths, const char *root, const char *inside, int depth)
{
    enum { DEEPEST = 8 }; /* links may lead in a circle */
    g_autofree char *folder = g_build_filename(root, inside, NULL);
    g_autoptr(GPtrArray) names = files_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(inside, names->pdata[i], NULL);
        g_autofree char *whole = g_build_filename(root, path, NULL);
        if (g_file_test(whole, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (depth < DEEPEST)
            add_tree(paths, root, path, depth + 1);
    }
}

GPtrArray *files_list_tree(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    add_tree(paths, folder, "", 0);
    return paths;
}

bool files_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           setup_error(error, "cannot make %s: %s", path, g_strerror(errno));
}

bool files_write(const char *path, const char *bytes, gssize length, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return files_make_folder(folder, error) && g_file_set_contents(path, bytes, length, error);
}

bool files_copy(const char *from, const char *to, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    return g_file_get_contents(from, &bytes, &length, error) &&
           files_write(to, bytes, (gssize)length, error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void files_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *files_read_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static void checksum_bytes(GChecksum *sum, const char *bytes, size_t length)
{
    g_checksum_update(sum, (const guchar *)&length, sizeof length);
    g_checksum_update(sum, (const guchar *)bytes, (gssize)length);
}

void checksum_text(GChecksum *sum, const char *text)
{
    checksum_bytes(sum, text ? text : "", text ? strlen(text) : 0);
}

void checksum_file(GChecksum *sum, const char *path)
{
    g_autofree char *bytes = NULL;
    size_t length;
    if (g_file_get_contents(path, &bytes, &length, NULL))
        checksum_bytes(sum, bytes, length);
    else
        checksum_text(sum, "\1unreadable");
}

void checksum_folder(GChecksum *sum, const char *folder, const char *const *suffixes)
{
    g_autoptr(GPtrArray) names = files_list(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *suffix = strrchr(names->pdata[i], '.');
        if (!suffix || !g_strv_contains(suffixes, suffix))
            continue;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        checksum_text(sum, names->pdata[i]);
        checksum_file(sum, path);
    }
}

char *files_short_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    bool is_under = g_str_has_prefix(path, here) && path[length] == '/';
    return g_strdup(is_under ? path + length + 1 : path);
}

const char *files_skip_bom(const char *text)
{
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}
