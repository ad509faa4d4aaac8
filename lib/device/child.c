#include "device/child.h"

#include "device/asleep.h"
#include "device/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <math.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FLUSH_MILLISECONDS = 5000, /* for a stopped child to write out what it has printed */
    GRACE_CPU_SECONDS = 2,     /* from SIGXCPU, which tells the line, to SIGKILL */
};

static void close_once(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* ---- Starting ---- */

typedef struct {
    const DeviceChild *child;
    const DeviceOptions *options;
    pid_t parent;
} Setup;

static void set_up_child(void *data)
{
    const Setup *setup = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != setup->parent)
        _exit(1);
    /* A child that shares the terminal must stay in its foreground group. */
    if (setup->options->capture_limit)
        setpgid(0, 0);
    rlim_t seconds = (rlim_t)ceil(setup->options->host_cpu_seconds);
    if (seconds)
        setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + GRACE_CPU_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (setup->child->setup)
        setup->child->setup(setup->child->setup_data);
}

bool device_spawn(Device *device, const DeviceChild *child, GError **error)
{
    int sockets[2], output[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "cannot make a socket: %s",
                    g_strerror(errno));
        return false;
    }
    device_attach(device, sockets[0]);
    size_t count = child->fd_count + 1;
    g_autofree int *sources = g_new(int, count), *targets = g_new(int, count);
    for (size_t i = 0; i < count; i++) {
        sources[i] = i == 0 ? sockets[1] : child->fds[i - 1];
        targets[i] = DEVICE_FD + (int)i;
    }
    bool captures = device->options.capture_limit > 0;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                        (captures ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    bool has_started = (!captures || g_unix_open_pipe(output, FD_CLOEXEC, error)) &&
                       g_spawn_async_with_pipes_and_fds(
                           child->directory, child->argv, child->envp, flags, set_up_child,
                           &(Setup){child, &device->options, getpid()}, -1, output[1], output[1],
                           sources, targets, count, &device->child.pid, NULL, NULL, NULL, error);
    close(sockets[1]);
    close_once(&output[1]);
    device->child.output = output[0];
    if (output[0] >= 0)
        g_unix_set_fd_nonblocking(output[0], true, NULL);
    if (!has_started)
        device_stop(device, DEVICE_CANCELLED);
    return has_started;
}

void device_attach(Device *device, int door)
{
    client_new(device, door);
}

/* ---- Watching ---- */

enum { SHORTEST_IDLE_POLL = 20 }; /* milliseconds; a device with work in hand waits less */

static void drain_output(Device *device)
{
    char buffer[1 << 16];
    while (device->child.output >= 0 && !device->output.is_flooded) {
        ssize_t got = read(device->child.output, buffer, sizeof buffer);
        if (got < 0)
            return;
        if (got == 0)
            close_once(&device->child.output);
        output_add_host(device, buffer, (size_t)got);
    }
}

/* Leaves it unreaped, so that its process group's number stays its own. */
bool child_has_exited(const Child *child)
{
    if (child->is_guest)
        return child->has_left || guest_has_died(child);
    siginfo_t info = {0};
    return !child->pid ||
           waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* Kills what is left of it, and returns its wait status. */
static int reap(Device *device, double *cpu_seconds)
{
    Child *child = &device->child;
    int status = 0;
    struct rusage usage = {0};
    if (child->is_guest) {
        device_kill_guest(device);
        status = W_EXITCODE(child->exit_status & UINT8_MAX, 0);
    } else if (child->pid) {
        if (device->options.capture_limit)
            kill(-child->pid, SIGKILL);
        kill(child->pid, SIGKILL);
        while (wait4(child->pid, &status, 0, &usage) < 0 && errno == EINTR)
            continue;
    }
    child->pid = 0;
    *cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
    return status;
}

void child_end(Device *device, bool let_it_flush)
{
    Child *child = &device->child;
    for (int waited = 0; let_it_flush && waited < FLUSH_MILLISECONDS && !child_has_exited(child);
         waited++) {
        drain_output(device);
        poll(NULL, 0, 1);
    }
    reap(device, &(double){0});
    drain_output(device);
    close_once(&child->output);
}

void child_note_exit(Device *device)
{
    double cpu_seconds, limit = device->options.host_cpu_seconds;
    int status = reap(device, &cpu_seconds);
    drain_output(device);
    bool is_killed = WIFSIGNALED(status);
    device->end.status = is_killed ? WTERMSIG(status) : WEXITSTATUS(status);
    if (device_is_cancelled(device))
        device_stop(device, DEVICE_CANCELLED);
    else if (device->output.is_flooded)
        device_stop(device, DEVICE_FLOODED);
    else if (is_killed && (WTERMSIG(status) == SIGXCPU || (limit > 0 && cpu_seconds > limit)))
        stop_hung(device, (SourceLine){0});
    else
        device_stop(device, is_killed ? DEVICE_SIGNALLED : DEVICE_EXITED);
}

/* After a poll that nothing ended. Time counts only while the child does not want to run, so a slow
 * or busy machine makes no difference. */
static bool has_overslept(Device *device, int milliseconds)
{
    Child *child = &device->child;
    uint64_t wakings = 0;
    bool is_asleep = milliseconds >= SHORTEST_IDLE_POLL &&
                     process_is_asleep(child->pid, &wakings) && wakings == child->wakings;
    child->wakings = wakings;
    child->slept_milliseconds = is_asleep ? child->slept_milliseconds + milliseconds : 0;
    return child->slept_milliseconds > 1000 * device->options.host_cpu_seconds;
}

static void stop_asleep(Device *device)
{
    device_report(device, finding_new(FINDING_HANG, (SourceLine){0},
                                      "look for a lock that is never released, or a wait that "
                                      "nothing ends",
                                      "the host code has been asleep for %g s",
                                      device->options.host_cpu_seconds));
    device_stop(device, DEVICE_HUNG);
}

bool child_poll(Device *device, struct pollfd *fds, size_t count, int milliseconds)
{
    fds[count] = (struct pollfd){device->child.output, POLLIN, 0};
    int ready = poll(fds, count + 1, milliseconds);
    bool is_heard = ready > (fds[count].revents != 0);
    gint64 now = g_get_monotonic_time();
    double silence = (double)(now - device->last_heard) / G_USEC_PER_SEC;
    if (is_heard)
        device->last_heard = now;
    if (fds[count].revents)
        drain_output(device);
    if (device->output.is_flooded)
        device_stop(device, DEVICE_FLOODED);
    else if (device_is_cancelled(device))
        device_stop(device, DEVICE_CANCELLED);
    else if (ready == 0 && device->options.idle_seconds > 0 && has_overslept(device, milliseconds))
        stop_asleep(device);
    else if (!is_heard && device->options.idle_seconds > 0 &&
             silence > device->options.idle_seconds)
        device_stop(device, DEVICE_STALLED);
    return is_heard && device_is_running(device);
}

char *device_describe_end(const Device *device)
{
    static const char *const endings[] = {
        [DEVICE_RUNNING] = "is still running",
        [DEVICE_HUNG] = "did not finish",
        [DEVICE_UNSUPPORTED] = "needs something that the simulator lacks",
        [DEVICE_FLOODED] = "printed too much",
        [DEVICE_GARBLED] = "broke its connection to the simulator (descriptor 3)",
        [DEVICE_STALLED] = "stopped responding",
        [DEVICE_CANCELLED] = "was cancelled",
    };
    DeviceEnd end = device->end;
    if (end.how == DEVICE_EXITED)
        return g_strdup_printf("exited with status %d", end.status);
    if (end.how != DEVICE_SIGNALLED)
        return g_strdup(endings[end.how]);
    g_autofree char *line = end.at.file ? line_name(end.at) : NULL;
    return g_strconcat("was killed by ", g_strsignal(end.status), line ? " at " : NULL, line, NULL);
}
