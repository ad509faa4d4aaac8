/* CACHE/KEY/kernel.so is a build, followed by its own checksum, so that a damaged one is never run.
 */
#include "sim/native/compiler.h"

#include "base/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

enum { CHECKSUM_LENGTH = 64 };

struct Compilation {
    GPtrArray *command;
    char *source;
    char *folder, *library;
    char *scratch; /* a folder, while the compiler runs */
    pid_t compiler;
    void *handle;
};

static GPtrArray *command_for(const char *compiler, VectorLevel level)
{
    GPtrArray *command = words_new(compiler, NULL);
    /* The arithmetic must round as the interpreter's does. */
    words_append(command, WORDS("-x", "c", "-std=gnu11", "-w", "-pipe", "-shared", "-fPIC",
                                "-nostdlib", "-O2", "-ftree-vectorize", "-ffp-contract=off",
                                "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",
                                "-fno-stack-protector", "kernel.c", "-o", "kernel.so"));
    g_auto(GStrv) features = g_strsplit(vector_features(level), ",", -1);
    for (char **feature = features; *feature; feature++)
        g_ptr_array_add(command, g_strconcat("-m", *feature, NULL));
    return command;
}

Compilation *compilation_new(const SimOptions *options, VectorLevel level, const char *source)
{
    Compilation *self = g_new0(Compilation, 1);
    self->command = command_for(options->compiler, level);
    self->source = g_strdup(source);
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_text(key, self->source);
    for (guint i = 0; i < self->command->len; i++)
        checksum_text(key, self->command->pdata[i]);
    self->folder = g_build_filename(options->cache, g_checksum_get_string(key), NULL);
    self->library = g_build_filename(self->folder, "kernel.so", NULL);
    return self;
}

void compilation_free(Compilation *self)
{
    if (self->compiler) {
        kill(-self->compiler, SIGTERM);
        compilation_has_ended(self, true);
    }
    if (self->handle)
        dlclose(self->handle);
    g_ptr_array_unref(self->command);
    g_free(self->source);
    g_free(self->folder);
    g_free(self->library);
    g_free(self);
}

bool compilations_equal(const Compilation *a, const Compilation *b)
{
    return g_str_equal(a->folder, b->folder);
}

static char *checksum_of(const char *bytes, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
}

const PartCode *compilation_load(Compilation *self)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(self->library, &bytes, &size, NULL) || size < CHECKSUM_LENGTH)
        return NULL;
    g_autofree char *checksum = checksum_of(bytes, size - CHECKSUM_LENGTH);
    if (!g_str_equal(checksum, bytes + size - CHECKSUM_LENGTH))
        return NULL;
    utime(self->folder, NULL); /* the cache drops what has not been used for a while */
    self->handle = dlopen(self->library, RTLD_NOW | RTLD_LOCAL);
    return self->handle ? dlsym(self->handle, "parts") : NULL;
}

/* Unlike fork, this takes no longer when the device's memory is large. */
static pid_t spawn_in(const char *folder, const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t pid = 0;
    int error = posix_spawnp(&pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error ? 0 : pid;
}

void compilation_start(Compilation *self)
{
    self->scratch = g_build_filename(self->folder, "XXXXXX", NULL);
    if (!files_make_folder(self->folder, NULL) || !g_mkdtemp(self->scratch))
        return;
    g_autofree char *path = g_build_filename(self->scratch, "kernel.c", NULL);
    if (files_write(path, self->source, -1, NULL))
        self->compiler = spawn_in(self->scratch, words_argv(self->command));
}

static void keep_build(const Compilation *self)
{
    g_autofree char *path = g_build_filename(self->scratch, "kernel.so", NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return;
    g_autofree char *checksum = checksum_of(bytes, size);
    g_autoptr(GString) whole = g_string_append(g_string_new_len(bytes, (gssize)size), checksum);
    files_write(self->library, whole->str, (gssize)whole->len, NULL);
}

bool compilation_has_ended(Compilation *self, bool waits)
{
    int status = -1;
    if (self->compiler && waitpid(self->compiler, &status, waits ? 0 : WNOHANG) == 0)
        return false;
    self->compiler = 0;
    if (status == 0)
        keep_build(self);
    files_remove_tree(self->scratch);
    g_clear_pointer(&self->scratch, g_free);
    return true;
}
