#include "judge/places.h"

#include "configured.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An installed tree may have been moved, or staged under DESTDIR: it is found from the program. */
static char *installed(const char *program_dir, const char *configured)
{
    g_auto(GStrv) bin = g_strsplit(WS_BINDIR, "/", -1), target = g_strsplit(configured, "/", -1);
    size_t shared = 0;
    while (bin[shared] && target[shared] && g_str_equal(bin[shared], target[shared]))
        shared++;
    g_autoptr(GString) path = g_string_new(program_dir);
    for (size_t i = shared; bin[i]; i++)
        g_string_append(path, *bin[i] ? "/.." : "");
    for (size_t i = shared; target[i]; i++)
        g_string_append_printf(path, "/%s", target[i]);
    char *moved = g_canonicalize_filename(path->str, "/");
    if (g_file_test(moved, G_FILE_TEST_EXISTS))
        return moved;
    g_free(moved);
    return g_strdup(configured);
}

/* The build tree that a program lies in, at any depth, or NULL. */
static char *build_tree_of(const char *program_dir)
{
    for (char *folder = g_strdup(program_dir);;) {
        g_autofree char *stamp = g_build_filename(folder, "configured.stamp", NULL);
        g_autofree char *bin = g_build_filename(folder, "warpschool", NULL);
        if (g_file_test(stamp, G_FILE_TEST_EXISTS))
            return folder;
        /* A copy that was installed below its own build tree is not part of it. */
        bool is_last = g_str_equal(folder, "/") || g_file_test(bin, G_FILE_TEST_IS_REGULAR);
        char *parent = is_last ? NULL : g_path_get_dirname(folder);
        g_free(folder);
        if (!(folder = parent))
            return NULL;
    }
}

static void find_parts(Places *found)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program_dir = program ? g_path_get_dirname(program) : g_strdup(WS_BINDIR);
    g_autofree char *build = build_tree_of(program_dir);
    found->is_installed = !build;
    if (build) {
        found->build_tree = g_strdup(build);
        found->course = g_canonicalize_filename(WS_SRCDIR, "/");
        found->manual = g_build_filename(found->course, "docs", NULL);
        found->suite_include = g_build_filename(found->course, "lib", NULL);
        found->harness = g_build_filename(build, "lib/judge/harness", NULL);
        found->jail = g_build_filename(build, "lib/grade/jail", NULL);
        found->standin_dir = g_build_filename(build, "lib/runtime/standin", NULL);
        found->loader = g_build_filename(build, "lib/loader/loader.so", NULL);
    } else {
        found->course = installed(program_dir, WS_PKGDATADIR);
        found->manual = installed(program_dir, WS_DOCDIR);
        found->suite_include = g_build_filename(found->course, "lib", NULL);
        found->harness = installed(program_dir, WS_PKGLIBEXECDIR "/harness");
        found->jail = installed(program_dir, WS_PKGLIBEXECDIR "/jail");
        found->standin_dir = installed(program_dir, WS_PKGLIBDIR "/standin");
        found->loader = g_build_filename(found->standin_dir, "loader.so", NULL);
    }
    found->python = g_build_filename(found->course, "python", NULL);
}

static char *find_cache(void)
{
    const char *chosen = g_getenv("WARPSCHOOL_CACHE");
    if (chosen && *chosen)
        return g_canonicalize_filename(chosen, NULL);
    return g_build_filename(g_get_user_cache_dir(), "warpschool", NULL);
}

/* Compilers name a header by the path that they were given, which may pass through a link. */
static const char *const *find_library_dirs(void)
{
    static const char *const dirs[] = {WS_CUDA_INCLUDEDIR, WS_CUDA_ROOT "/bin/..",
                                       WS_CUDA_ROOT "/targets", "/usr/include", "/usr/lib"};
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(dirs); i++) {
        g_ptr_array_add(found, g_strdup(dirs[i]));
        char *real = g_str_has_suffix(dirs[i], "..") ? NULL : realpath(dirs[i], NULL);
        if (real)
            g_ptr_array_add(found, real);
    }
    static const char *const clients[] = {"*-packages/cuda/*", "*-packages/numba*/*",
                                          "*-packages/nvidia/*", "*-packages/pycuda/*",
                                          "*-packages/triton/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++)
        g_ptr_array_add(found, g_strdup(clients[i]));
    g_ptr_array_add(found, NULL);
    return (const char *const *)g_ptr_array_free(found, false);
}

const Places *places(void)
{
    static Places found = {
        .nvcc = WS_NVCC,
        .nvcc_flags = WS_NVCCFLAGS,
        .host_compiler = WS_CUDA_HOST_COMPILER,
        .cuda_version = WS_CUDA_VERSION,
        .cuda_root = WS_CUDA_ROOT,
        .cuda_libdir = WS_CUDA_LIBDIR,
        .cuda_includedir = WS_CUDA_INCLUDEDIR,
        .cuda_archs = WS_CUDA_SUPPORTED_ARCHS,
    };
    static gsize once;
    if (g_once_init_enter(&once)) {
        find_parts(&found);
        found.cache = find_cache();
        found.cudart = g_strdup_printf("libcudart.so.%ld", strtol(WS_CUDA_VERSION, NULL, 10));
        found.library_dirs = find_library_dirs();
        g_once_init_leave(&once, 1);
    }
    return &found;
}
