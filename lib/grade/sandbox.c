#include "grade/sandbox.h"

#include "grade/keeper.h"
#include "judge/places.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* The range that Linux distributions keep free of accounts, for transient users. */
enum { FIRST_UID = 61184, LAST_UID = 65519 };

struct Sandbox {
    Isolation isolation;
    char *scratch;
    GPtrArray *secrets; /* real paths */
    uid_t uid;          /* 0 if we are not root, and so stay ourselves */
    int uid_claim;
};

/* A socket's abstract name is a lock that needs no file, and goes when its process does. */
static bool claim_uid(Sandbox *sandbox, GError **error)
{
    if (geteuid() != 0)
        return true;
    sandbox->uid_claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (sandbox->uid = FIRST_UID; sandbox->uid <= LAST_UID; sandbox->uid++) {
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "warpschool-uid-%u", sandbox->uid);
        if (bind(sandbox->uid_claim, (struct sockaddr *)&name, sizeof name) == 0)
            return true;
    }
    return setup_error(error, "cannot reserve a user id: %s", g_strerror(errno));
}

/* Left to itself, bubblewrap makes the folders above a mount for root alone. */
static void mount(GPtrArray *command, const char *how, const char *real, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    words_append(command, WORDS("--dir", parent, how, real, path));
}

/* Shows a path, if it exists, with any secret below it covered. */
static void show(const Sandbox *sandbox, GPtrArray *command, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return;
    mount(command, "--ro-bind", real, path);
    for (guint i = 0; i < sandbox->secrets->len; i++) {
        const char *secret = sandbox->secrets->pdata[i];
        if (!g_str_has_prefix(secret, real) || secret[strlen(real)] != '/')
            continue;
        g_autofree char *inside = g_strconcat(path, secret + strlen(real), NULL);
        words_append(command, g_file_test(secret, G_FILE_TEST_IS_DIR)
                                  ? WORDS("--tmpfs", inside, "--remount-ro", inside)
                                  : WORDS("--ro-bind", "/dev/null", inside));
    }
}

static void show_all(const Sandbox *sandbox, GPtrArray *command, const char *const *paths)
{
    for (; *paths; paths++)
        show(sandbox, command, *paths);
}

/* The parts of PREFIX/bin/PROGRAM's installation that a compiler uses. */
static void show_compiler(const Sandbox *sandbox, GPtrArray *command, const char *program)
{
    g_autofree char *prefix = g_canonicalize_filename("../..", program);
    if (g_str_equal(prefix, "/usr") || g_str_equal(prefix, "/"))
        return;
    g_autofree char *parts =
        g_strconcat(prefix, "/{bin,include,lib,lib64,libexec,nvvm,targets,*-linux-gnu}", NULL);
    glob_t found;
    if (glob(parts, GLOB_BRACE | GLOB_NOESCAPE, NULL, &found) == 0)
        show_all(sandbox, command, (const char *const *)found.gl_pathv);
    globfree(&found);
}

static void show_gpu(const Sandbox *sandbox, GPtrArray *command)
{
    show_all(sandbox, command, WORDS("/sys", places()->cuda_libdir));
    words_append(command, WORDS("--proc", "/proc"));
    glob_t found;
    if (glob("/dev/{nvidia*,dxg}", GLOB_BRACE, NULL, &found) == 0)
        for (char **device = found.gl_pathv; *device; device++)
            mount(command, "--dev-bind", *device, *device);
    globfree(&found);
}

static void add_bubblewrap(const Sandbox *sandbox, GPtrArray *command, Phase phase,
                           const char *folder)
{
    words_append(command, WORDS("bwrap", "--die-with-parent", "--new-session", "--unshare-net",
                                "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname",
                                "sandbox", "--cap-drop", "ALL"));
    /* The limit on processes does not bind root, so the jail must be able to stop being root. */
    words_append(command, sandbox->uid ? WORDS("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
                                       : WORDS("--unshare-user"));
    mount(command, "--dev-bind", "/dev/null", "/dev/null");
    show_all(sandbox, command,
             WORDS("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", places()->jail,
                   places()->standin_dir));

    if (phase == PHASE_COMPILE) {
        g_autofree char *nvcc = g_build_filename(places()->cuda_root, "bin/nvcc", NULL);
        g_autofree char *compiler = realpath(places()->host_compiler, NULL);
        show_all(sandbox, command,
                 WORDS("/bin", "/usr/bin", "/usr/include", "/usr/libexec", "/etc/alternatives"));
        for (const char *const *program =
                 WORDS(places()->nvcc, nvcc, places()->host_compiler, compiler);
             *program; program++)
            show_compiler(sandbox, command, *program);
    } else {
        show(sandbox, command, places()->harness);
    }
    if (phase == PHASE_RUN_ON_GPU)
        show_gpu(sandbox, command);
    mount(command, phase == PHASE_COMPILE || phase == PHASE_RUN_PROGRAM ? "--bind" : "--ro-bind",
          folder, folder);
    words_append(command, WORDS("--remount-ro", "/", "--chdir", "/"));
}

static GStrv wrap(Phase phase, const char *folder, const char *const *argv, void *data)
{
    static const char *const phase_names[] = {[PHASE_COMPILE] = "compile",
                                              [PHASE_RUN] = "run",
                                              [PHASE_RUN_PROGRAM] = "program",
                                              [PHASE_RUN_ON_GPU] = "gpu"};
    const Sandbox *sandbox = data;
    g_autofree char *uid = g_strdup_printf("%u", sandbox->uid);
    GPtrArray *command = words_new(NULL, NULL);
    /* If this fails, so does the jail, as it enters the folder. */
    if (sandbox->uid && chown(folder, sandbox->uid, sandbox->uid) == 0)
        chmod(folder, 0700);
    if (sandbox->isolation == ISOLATION_NAMESPACES)
        add_bubblewrap(sandbox, command, phase, folder);
    words_append(command, WORDS(places()->jail, phase_names[phase], uid, folder));
    words_append(command, argv);
    g_ptr_array_add(command, NULL);
    return (GStrv)g_ptr_array_free(command, false);
}

/* Prints the first secret that can be opened, or entered if it is a folder. */
#define FIND_OPEN_SECRET                                                                     \
    "for path; do if [ -f \"$path\" -a -r \"$path\" ] || [ -d \"$path\" -a -x \"$path\" ]; " \
    "then echo \"$path\"; exit; fi; done"

static bool try_out(Sandbox *sandbox, const char *folder, GError **error)
{
    bool is_by_user = sandbox->isolation == ISOLATION_USER, started = false;
    g_autoptr(GPtrArray) test = words_new("/bin/sh", "-c", FIND_OPEN_SECRET, "sh", NULL);
    words_append(test, is_by_user ? words_argv(sandbox->secrets) : NULL);
    g_auto(GStrv) command = wrap(PHASE_COMPILE, folder, words_argv(test), sandbox);
    g_autoptr(GError) failure = NULL;
    g_autofree char *said =
        process_run((const char *const *)command, NULL, &(Context){0}, &started, &failure);

    if (!said || !started)
        return setup_error(
            error, "students' code cannot be isolated here, so none was run: %s\n%s",
            said ? g_strstrip(said) : failure->message,
            is_by_user
                ? "Every user must be able to reach $TMPDIR and warpschool's own programs."
                : "Install bubblewrap (apt install bubblewrap) and allow user namespaces. In "
                  "a container that forbids them, run as root with --isolation user. See "
                  "\"The sandbox\" in teaching.md.");
    return !is_by_user || !*said ||
           setup_error(error, "students' code could read %s: close it with chmod o-rwx",
                       g_strstrip(said));
}

/* The trial leaves its complaint in a file. */
static bool try_out_under_keeper(Sandbox *sandbox, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(sandbox->scratch, ".complaint", NULL);
    pid_t keeper = keeper_fork();
    if (keeper == 0) {
        GError *complaint = NULL;
        if (!try_out(sandbox, folder, &complaint))
            files_write(path, complaint->message, -1, NULL);
        _exit(complaint ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status = -1;
    while (keeper > 0 && waitpid(keeper, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autofree char *complaint = files_read_in(sandbox->scratch, ".complaint");
    return status == 0 ||
           setup_error(error, "%s", complaint ? complaint : "cannot try the sandbox out");
}

Sandbox *sandbox_new(Isolation isolation, const char *scratch, const char *const *secrets,
                     GError **error)
{
    g_autoptr(Sandbox) sandbox = g_new0(Sandbox, 1);
    sandbox->isolation = isolation;
    sandbox->scratch = g_strdup(scratch);
    sandbox->secrets = g_ptr_array_new_with_free_func(free);
    sandbox->uid_claim = -1;
    for (; *secrets; secrets++) {
        char *real = realpath(*secrets, NULL);
        if (real)
            g_ptr_array_add(sandbox->secrets, real);
    }
    if (isolation == ISOLATION_USER && geteuid() != 0) {
        setup_error(error, "--isolation user needs root, to run students' code as another user");
        return NULL;
    }

    /* Another user must pass through to its own folder, but may not list the rest. */
    chmod(scratch, isolation == ISOLATION_USER ? 0711 : 0700);
    g_autofree char *folder = g_build_filename(scratch, ".trial", NULL);
    bool works = files_make_folder(folder, error) && claim_uid(sandbox, error) &&
                 try_out_under_keeper(sandbox, folder, error);
    if (sandbox->uid_claim >= 0)
        close(sandbox->uid_claim);
    return works ? g_steal_pointer(&sandbox) : NULL;
}

void sandbox_free(Sandbox *sandbox)
{
    g_ptr_array_unref(sandbox->secrets);
    g_free(sandbox->scratch);
    g_free(sandbox);
}

bool sandbox_enter(Sandbox *sandbox, Context *context, GError **error)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (!g_strv_contains(WORDS("PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"), *name))
            g_unsetenv(*name);
    /* The host compiler may be ccache in disguise, which will not start without a home. */
    g_setenv("HOME", "/nonexistent", TRUE);
    g_setenv("CCACHE_DISABLE", "1", TRUE);
    umask(022);
    *context =
        (Context){.cache = sandbox->scratch, .forgets_builds = true, .wrap = wrap, .data = sandbox};
    return claim_uid(sandbox, error);
}
