#include "grade/keeper.h"

#include "base/files.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void kill_children(void)
{
    g_autoptr(GPtrArray) names = files_list("/proc");
    for (guint i = 0; i < names->len; i++) {
        pid_t pid = (pid_t)strtol(names->pdata[i], NULL, 10);
        siginfo_t unused;
        /* Only a child can be waited for, and it keeps its number until it has been. */
        if (pid > 0 && waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
            kill(pid, SIGKILL);
    }
}

static G_NORETURN void keep(pid_t child, const sigset_t *signals)
{
    int status = -1;
    while (sigwaitinfo(signals, NULL) != SIGTERM && waitpid(child, &status, WNOHANG) == 0)
        continue;
    /* Each one that dies hands its own children to us. */
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        kill_children();
        wait(NULL);
    }
    _exit(status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

pid_t keeper_fork(void)
{
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t parent = getpid(), keeper = fork();
    if (keeper != 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        return keeper;
    }

    /* Ctrl-C must not reach a student's program, where it would look like a crash. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t child = getppid() == parent ? fork() : -1;
    if (child < 0)
        _exit(EXIT_FAILURE);
    if (child > 0)
        keep(child, &signals);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return 0;
}
