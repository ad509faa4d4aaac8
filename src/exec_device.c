/* The process that exec forks to be one guest's device. */
#include "exec.h"
#include "run.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 1 };

static const Device *device;
static volatile uint64_t interrupted_call;

/* Ctrl-C is the guest's to handle, but it cannot while it waits for a kernel. If it still waits in
 * the same call a moment later, the device gives up. */
static void on_interruption(int number)
{
    uint64_t call = device_call_under_way(device);
    if (number == SIGINT) {
        interrupted_call = call;
        alarm(PATIENCE_SECONDS);
    } else if (call && call == interrupted_call) {
        raise(SIGTERM);
    }
}

static void on_dismissal(G_GNUC_UNUSED int number)
{
    device_kill_guest(device);
}

/* In the guest's process group, a terminal's or a notebook's signals reach both. */
static void share_signals(GPid guest)
{
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    sigaction(DISMISSAL, &(struct sigaction){.sa_handler = on_dismissal, .sa_flags = SA_RESTART},
              NULL);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    setpgid(0, getpgid(guest));
}

/* Findings go to exec's own stderr, which no test driver hides. A notebook's belong in its cell. */
static void print_in_notebook(GPid guest)
{
    static const char mark[] = "\0JPY_PARENT_PID=";
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", guest), *environment = NULL;
    g_autofree char *errors = g_strdup_printf("/proc/%d/fd/2", guest);
    gsize size;
    if (g_getenv("JPY_PARENT_PID") || !g_file_get_contents(path, &environment, &size, NULL) ||
        !memmem(environment, size, mark, sizeof mark - 1))
        return;
    int fd = open(errors, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd >= 0) {
        dup2(fd, STDERR_FILENO);
        close(fd);
    }
}

static Status conclude(const Program *program, int status)
{
    Status findings = program_judge_findings(program);
    DeviceEnding how = device_end(device).how;
    bool is_trouble = how == DEVICE_GARBLED || (how == DEVICE_CANCELLED && status == STATUS_USAGE);
    return findings ? findings : is_trouble ? STATUS_USAGE : STATUS_GOOD;
}

Status exec_serve(Program *program, int door, GPid guest)
{
    /* A pipeline must not wait for a device. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
    print_in_notebook(guest);
    command_context();
    program_adopt(program, guest, door);
    device = program->device;
    share_signals(guest);

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    Status status = conclude(program, run_finish(program));
    sigprocmask(SIG_BLOCK, &all, NULL);
    program_free(program);
    return status;
}
