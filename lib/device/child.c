/* The child process. Nothing here blocks on it without also watching its output, its end, the
 * backstop and the owner's wish to cancel. */
#include "device/state.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50,
    FLUSH_MILLISECONDS = 5000, /* for a stopped child to write out what it has printed */
    GRACE_CPU_SECONDS = 2,     /* from SIGXCPU, which tells the line, to SIGKILL */
};

uint8_t *shared_memory_new(size_t size, int *fd)
{
    *fd = memfd_create("warpschool", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0)
        return NULL;
    if (ftruncate(*fd, (off_t)size) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
        if (memory != MAP_FAILED)
            return memory;
    }
    close(*fd);
    *fd = -1;
    return NULL;
}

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
    device->child.socket = sockets[0];
    device->child.output = output[0];
    if (output[0] >= 0)
        g_unix_set_fd_nonblocking(output[0], true, NULL);
    if (!has_started)
        device_stop(device, DEVICE_CANCELLED);
    return has_started;
}

/* ---- Watching ---- */

/* Returns false if there is too much. */
static bool drain_output(Device *device)
{
    char buffer[1 << 16];
    while (device->child.output >= 0) {
        ssize_t got = read(device->child.output, buffer, sizeof buffer);
        if (got < 0)
            return true;
        if (got == 0)
            close_once(&device->child.output);
        size_t room = device->options.capture_limit - device->host_output->len;
        g_string_append_len(device->host_output, buffer, (gssize)MIN((size_t)got, room));
        if ((size_t)got > room)
            return false;
    }
    return true;
}

/* Leaves it unreaped, so that its process group's number stays its own. */
static bool has_exited(const Child *child)
{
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
    if (child->pid) {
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
    if (let_it_flush && child->socket >= 0) {
        send(child->socket, &(Notice){.kind = NOTICE_STOP}, sizeof(Notice),
             MSG_NOSIGNAL | MSG_DONTWAIT);
        for (int waited = 0; waited < FLUSH_MILLISECONDS && !has_exited(child); waited++) {
            drain_output(device);
            poll(NULL, 0, 1);
        }
    }
    reap(device, &(double){0});
    drain_output(device);
    close_once(&child->socket);
    close_once(&child->output);
}

static bool is_cancelled(const Device *device)
{
    const SimOptions *owner = &device->options.sim;
    return owner->cancelled && owner->cancelled(owner->data);
}

static void note_exit(Device *device)
{
    double cpu_seconds, limit = device->options.host_cpu_seconds;
    int status = reap(device, &cpu_seconds);
    close_once(&device->child.socket);
    bool is_killed = WIFSIGNALED(status);
    device->end.status = is_killed ? WTERMSIG(status) : WEXITSTATUS(status);
    if (is_cancelled(device))
        device_stop(device, DEVICE_CANCELLED);
    else if (!drain_output(device))
        device_stop(device, DEVICE_FLOODED);
    else if (is_killed && (WTERMSIG(status) == SIGXCPU || (limit > 0 && cpu_seconds > limit)))
        stop_hung(device, (SourceLine){0});
    else
        device_stop(device, is_killed ? DEVICE_SIGNALLED : DEVICE_EXITED);
}

/* Until the socket is ready, or the device has stopped. */
static void wait_for(Device *device, short events)
{
    Child *child = &device->child;
    gint64 began = g_get_monotonic_time();
    /* The end of the process follows that of its socket closely, as a rule. */
    for (int timeout = child->socket < 0 ? 1 : POLL_MILLISECONDS; device->end.how == DEVICE_RUNNING;
         timeout = MIN(timeout + 1, POLL_MILLISECONDS)) {
        struct pollfd fds[] = {{child->socket, events, 0}, {child->output, POLLIN, 0}};
        poll(fds, G_N_ELEMENTS(fds), timeout);
        double idle = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
        if (fds[1].revents && !drain_output(device))
            device_stop(device, DEVICE_FLOODED);
        else if (fds[0].revents)
            return;
        else if (has_exited(child))
            note_exit(device);
        else if (is_cancelled(device))
            device_stop(device, DEVICE_CANCELLED);
        else if (device->options.idle_seconds > 0 && idle > device->options.idle_seconds)
            device_stop(device, DEVICE_STALLED);
    }
}

/* Returns how many bytes a send or a receive moved; if none, waits until there may be some. */
static size_t progress(Device *device, ssize_t moved, short events)
{
    if (moved > 0)
        return (size_t)moved;
    if (moved == 0 || (errno != EAGAIN && errno != EINTR))
        close_once(&device->child.socket);
    wait_for(device, events);
    return 0;
}

bool child_receive(Device *device, void *data, size_t size)
{
    if (is_cancelled(device))
        device_stop(device, DEVICE_CANCELLED);
    for (size_t done = 0; done < size && device->end.how == DEVICE_RUNNING;) {
        ssize_t got = recv(device->child.socket, (char *)data + done, size - done, MSG_DONTWAIT);
        done += progress(device, got, POLLIN);
    }
    return device->end.how == DEVICE_RUNNING;
}

bool child_send(Device *device, const void *data, size_t size, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    for (size_t done = 0; done < size && device->end.how == DEVICE_RUNNING;) {
        struct iovec part = {(char *)data + done, size - done};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
        if (fd >= 0 && done == 0) {
            message.msg_control = control;
            message.msg_controllen = sizeof control;
            struct cmsghdr *header = CMSG_FIRSTHDR(&message);
            header->cmsg_len = CMSG_LEN(sizeof fd);
            header->cmsg_level = SOL_SOCKET;
            header->cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(header), &fd, sizeof fd);
        }
        ssize_t sent = sendmsg(device->child.socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
        done += progress(device, sent, POLLOUT);
    }
    return device->end.how == DEVICE_RUNNING;
}

bool child_notify(Device *device, const Notice *notice, int fd)
{
    return child_send(device, notice, sizeof *notice, fd);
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
