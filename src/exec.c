/* warpschool exec: runs any command with the simulator as its GPU. This process only waits. For
 * each of the command's processes that calls CUDA (runtime/guest.h), it forks one to be its device.
 */
#include "exec.h"
#include "base/files.h"
#include "judge/places.h"
#include "run.h"
#include "runtime/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, NOT_RUNNABLE = 126, NOT_FOUND = 127 };

typedef struct {
    Program *program;
    char *folder; /* that only this user can enter */
    int listener, signals;
    sigset_t former_mask;
    GPid command; /* 0 once it has ended */
    int command_status;
    GHashTable *devices; /* of process ids */
    Status worst;        /* of theirs */
} Host;

/* ---- The command's environment ---- */

static void set(GStrv *environment, const char *name, const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, true);
}

static void put_first(GStrv *environment, const char *name, const char *path)
{
    const char *others = g_getenv(name);
    g_autofree char *all = g_strjoin(":", path, others && *others ? others : NULL, NULL);
    set(environment, name, all);
}

static GStrv make_environment(const Host *host)
{
    const Places *at = places();
    GStrv environment = g_get_environ();
    g_autofree char *capability = g_strdup_printf("%u", host->program->gpu->capability);
    set(&environment, GUEST_FOLDER_VARIABLE, host->folder);
    set(&environment, GUEST_STANDIN_VARIABLE, at->standin_dir);
    set(&environment, GUEST_CAPABILITY_VARIABLE, capability);
    put_first(&environment, "LD_AUDIT", at->loader);
    put_first(&environment, "LIBRARY_PATH", at->standin_dir);
    put_first(&environment, "PYTHONPATH", at->python);
    set(&environment, "PYTHONUNBUFFERED", "1"); /* so that findings come in their place */
    set(&environment, "TRITON_LIBCUDA_PATH", at->standin_dir);

    /* Last, so that a toolkit which the command prefers is still the one that it gets. */
    g_autofree char *tools = g_path_get_dirname(at->nvcc);
    g_autofree char *path =
        g_strjoin(":", g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin", tools, NULL);
    set(&environment, "PATH", path);

    /* Their usual caches hold machine code, and must not be given anything else. */
    const char *const *caches =
        WORDS("NUMBA_CACHE_DIR", "TRITON_CACHE_DIR", "PYCUDA_CACHE_DIR", "CUDA_CACHE_PATH");
    for (; *caches; caches++) {
        g_autofree char *cache = g_build_filename(host->folder, *caches, NULL);
        mkdir(cache, S_IRWXU);
        set(&environment, *caches, cache);
    }
    return environment;
}

/* ---- Starting ---- */

static bool start_listening(Host *host)
{
    int folder = open(host->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, GUEST_SOCKET_PATH, folder);
    host->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(host->listener, SOL_SOCKET, SO_PASSCRED, &(int){true}, sizeof(int));
    bool is_listening = bind(host->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                        listen(host->listener, SOMAXCONN) == 0;
    if (!is_listening)
        command_error("cannot make a socket in %s: %s", host->folder, g_strerror(errno));
    close(folder);
    return is_listening;
}

static void take_signals(Host *host)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&taken, numbers[i]);
    sigaddset(&taken, DISMISSAL);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &taken, &host->former_mask);
    host->signals = signalfd(-1, &taken, SFD_CLOEXEC);
}

static void set_up_command(void *data)
{
    const Host *host = data;
    sigprocmask(SIG_SETMASK, &host->former_mask, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Descriptors stay open, for make's jobserver. */
static int start_command(Host *host)
{
    g_auto(GStrv) environment = make_environment(host);
    char **argv = (char **)words_argv(host->program->arguments);
    g_autoptr(GError) error = NULL;
    if (g_spawn_async(NULL, argv, environment,
                      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP |
                          G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      set_up_command, host, &host->command, &error))
        return STATUS_GOOD;
    bool is_missing = g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
    if (is_missing)
        command_error("%s: command not found", argv[0]);
    else
        command_fail(error);
    return is_missing ? NOT_FOUND : NOT_RUNNABLE;
}

/* ---- Waiting ---- */

static void admit_guest(Host *host)
{
    int door = accept4(host->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred guest;
    if (getsockopt(door, SOL_SOCKET, SO_PEERCRED, &guest, &(socklen_t){sizeof guest}) == 0 &&
        guest.uid == geteuid()) {
        pid_t device = fork();
        if (device == 0) {
            close(host->listener);
            close(host->signals);
            prctl(PR_SET_PDEATHSIG, DISMISSAL);
            _exit((int)exec_serve(host->program, door, guest.pid));
        }
        if (device > 0)
            g_hash_table_add(host->devices, GINT_TO_POINTER(device));
        else
            host->worst = (Status)command_error("cannot start a device: %s", g_strerror(errno));
    }
    close(door);
}

static void note_end(Host *host, pid_t process, int status)
{
    if (process == host->command) {
        host->command = 0;
        host->command_status =
            WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    } else if (g_hash_table_remove(host->devices, GINT_TO_POINTER(process))) {
        Status own = WIFEXITED(status) ? (Status)WEXITSTATUS(status)
                                       : (Status)command_error("a device was killed by %s",
                                                               g_strsignal(WTERMSIG(status)));
        host->worst = MAX(host->worst, own);
    }
}

/* What the terminal sends has reached the command already, and it may well carry on. */
static void heed_signal(Host *host)
{
    struct signalfd_siginfo received;
    if (read(host->signals, &received, sizeof received) != sizeof received)
        return;
    if (received.ssi_signo != SIGCHLD && received.ssi_code != SI_KERNEL)
        kill(host->command, (int)received.ssi_signo);
    int status;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;)
        note_end(host, process, status);
}

static void dismiss_device(void *device, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    kill(GPOINTER_TO_INT(device), DISMISSAL);
}

static void wait_for_all(Host *host)
{
    while (host->command) {
        struct pollfd fds[] = {{host->listener, POLLIN, 0}, {host->signals, POLLIN, 0}};
        poll(fds, G_N_ELEMENTS(fds), -1);
        if (fds[0].revents)
            admit_guest(host);
        if (fds[1].revents)
            heed_signal(host);
    }
    close(host->listener);
    g_hash_table_foreach(host->devices, dismiss_device, NULL);
    int status;
    for (pid_t process; (process = wait(&status)) > 0;)
        note_end(host, process, status);
}

static int host_command(Program *program)
{
    Host host = {.program = program};
    take_signals(&host);
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = host.folder = g_dir_make_tmp("warpschool-exec-XXXXXX", &error);
    if (!folder)
        return command_fail(error);
    host.devices = g_hash_table_new(NULL, NULL);
    int status = start_listening(&host) ? start_command(&host) : STATUS_USAGE;
    if (status == STATUS_GOOD) {
        wait_for_all(&host);
        status = host.worst ? (int)host.worst : host.command_status;
    }
    g_hash_table_unref(host.devices);
    files_remove_tree(folder);
    return status;
}

int command_exec(int argc, char **argv)
{
    g_autoptr(Program) program = program_new();
    program->takes_command = true;
    if (!run_parse(program, argc, argv,
                   "Each process of the command that calls CUDA gets a device of its "
                   "own. Findings go\nto stderr. With none, the exit status is the "
                   "command's.\n"))
        return STATUS_USAGE;
    return host_command(program);
}
