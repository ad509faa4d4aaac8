/* A harness on the real GPU. It runs only what the simulator has passed or cannot run, and has no
 * instruction budget to go by: a call that never ends is an error, not a verdict. */
#include "base/text.h"
#include "judge/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, POLL_MILLISECONDS = 20, OUTPUT_LIMIT = 2 << 20 };

struct GpuSession {
    Judging *judging;
    GPid child; /* 0 once it has been waited for */
    int channel, child_channel;
    int output; /* a file in memory, for its stdout and stderr */
};

static void prepare_child(void *data)
{
    const GpuSession *session = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(session->output, STDOUT_FILENO);
    dup2(session->output, STDERR_FILENO);
    dup2(session->child_channel, GPU_CHANNEL);
    fcntl(GPU_CHANNEL, F_SETFD, 0);
}

static char *take_output(const GpuSession *session)
{
    char *text = g_malloc0(OUTPUT_LIMIT + 1);
    if (pread(session->output, text, OUTPUT_LIMIT, 0) < 0 || ftruncate(session->output, 0) != 0)
        text[0] = '\0';
    return text;
}

static int end_child(GpuSession *session)
{
    int status = 0;
    if (session->child) {
        kill(session->child, SIGKILL);
        while (waitpid(session->child, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    session->child = 0;
    return status;
}

/* False if the harness has gone, or if the judging has been ended here. */
static bool transfer(GpuSession *session, short direction, void *bytes, size_t size)
{
    Judging *judging = session->judging;
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * (gint64)G_USEC_PER_SEC;
    for (size_t done = 0; done < size && !judging->is_over;) {
        if (context_cancelled(&judging->options->context)) {
            judging->verdict->state = VERDICT_CANCELLED;
            judging->is_over = true;
        } else if (g_get_monotonic_time() > deadline) {
            judging_fault(judging,
                          "the GPU did not answer in %d seconds: either it is busy, or the code "
                          "waits for something that never comes, such as a barrier's last bytes",
                          PATIENCE_SECONDS);
        } else if (lseek(session->output, 0, SEEK_END) > OUTPUT_LIMIT) {
            complain(judging, current_trial(), (Complaint){.reason = "output-flood"},
                     "the code printed more than %d bytes", OUTPUT_LIMIT);
            judging->is_over = true;
        } else if (poll(&(struct pollfd){session->channel, direction, 0}, 1, POLL_MILLISECONDS) >
                   0) {
            char *rest = (char *)bytes + done;
            ssize_t moved = direction == POLLIN ? recv(session->channel, rest, size - done, 0)
                                                : send(session->channel, rest, size - done,
                                                       MSG_NOSIGNAL | MSG_DONTWAIT);
            if (moved <= 0)
                return false;
            done += (size_t)moved;
        }
    }
    return !judging->is_over;
}

static GBytes *receive(GpuSession *session)
{
    uint64_t size;
    if (!transfer(session, POLLIN, &size, sizeof size) || size > MAX_MESSAGE)
        return NULL;
    g_autofree char *bytes = g_malloc(size + 1);
    return transfer(session, POLLIN, bytes, size) ? g_bytes_new_take(g_steal_pointer(&bytes), size)
                                                  : NULL;
}

static GBytes *converse(GpuSession *session, void *answer, uint64_t size)
{
    bool is_sent =
        transfer(session, POLLOUT, &size, sizeof size) && transfer(session, POLLOUT, answer, size);
    return is_sent ? receive(session) : NULL;
}

/* The harness ended in its own code, not the learner's. */
static void blame_machine(GpuSession *session)
{
    g_autofree char *output = take_output(session);
    if (!session->judging->is_over)
        judging_fault(session->judging, "the GPU could not run the tests: %s", output);
}

/* A GPU that is full, or reserved by someone else, must not keep a learner from a verdict. */
static void explain_failed_start(GpuSession *session)
{
    Judging *judging = session->judging;
    if (judging->is_over || judging->options->backend == BACKEND_GPU ||
        judging->exercise->needs_real_gpu) {
        blame_machine(session);
        return;
    }
    g_autofree char *output = take_output(session), *why = text_printable(g_strchomp(output));
    judging->verdict->note = g_strconcat(why, ", so only the simulator ran", NULL);
}

static void blame_learner(GpuSession *session, Trial *trial)
{
    int status = end_child(session);
    if (session->judging->is_over)
        return;
    if (WIFSIGNALED(status))
        complain(session->judging, trial, (Complaint){.reason = "crash"},
                 "the host code crashed: %s", g_strsignal(WTERMSIG(status)));
    else
        complain(session->judging, trial, (Complaint){.reason = "exit"},
                 "the host code ended the program, with status %d", WEXITSTATUS(status));
    session->judging->is_over = true;
}

static bool spawn(GpuSession *session, const Built *built, GError **error)
{
    int ends[2];
    session->output = memfd_create("output", MFD_CLOEXEC);
    if (session->output < 0 || fcntl(session->output, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return setup_error(error, "cannot talk to the GPU's harness: %s", g_strerror(errno));
    session->channel = ends[0];
    session->child_channel = ends[1];
    g_auto(GStrv) command = harness_command(session->judging, built, true);
    bool has_started =
        g_spawn_async(built->folder, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                      prepare_child, session, &session->child, error);
    close(session->child_channel);
    return has_started;
}

GpuSession *gpu_session_open(Judging *judging, const Built *built)
{
    GpuSession *session = g_new(GpuSession, 1);
    *session = (GpuSession){judging, .channel = -1, .output = -1};
    g_autoptr(GError) error = NULL;
    if (!spawn(session, built, &error))
        judging_stop(judging, error);
    g_autoptr(GBytes) greeting = receive(session);
    if (!greeting) {
        explain_failed_start(session);
        gpu_session_close(session);
        return NULL;
    }
    g_autoptr(GBytes) failure = converse(session, NULL, 0);
    if (!failure)
        blame_learner(session, NULL);
    judging->gpu = session; /* so that a missing symbol is not blamed on the simulator */
    if (failure && check_loading(judging, failure))
        return session;
    judging->gpu = NULL;
    gpu_session_close(session);
    return NULL;
}

void gpu_session_close(GpuSession *session)
{
    end_child(session);
    close(session->channel);
    close(session->output);
    g_free(session);
}

bool gpu_session_call(GpuSession *session, Trial *trial)
{
    g_autoptr(GByteArray) request = call_message(trial, NULL);
    g_autoptr(GBytes) ready = converse(session, request->data, request->len);
    if (!ready) {
        blame_machine(session);
        return false;
    }
    g_autoptr(GBytes) reply = converse(session, NULL, 0);
    if (!reply)
        blame_learner(session, trial);
    g_autofree char *printed = take_output(session);
    if (!reply || !call_take_reply(trial, NULL, reply))
        return false;

    const Reply *head = g_bytes_get_data(reply, NULL);
    if (head->gpu_error[0]) {
        complain(session->judging, trial,
                 (Complaint){"crash", .advice =
                                          "To see the line, put `compute-sanitizer "
                                          "--target-processes all` before `warpschool check`."},
                 "a kernel failed: %.*s", (int)sizeof head->gpu_error, head->gpu_error);
        session->judging->is_over = true;
    } else {
        /* Here the host's lines cannot be told from the kernel's. */
        trial->is_right = compare_buffers(trial, NULL) && compare_lines(trial, printed, true);
    }
    note_printed(trial, printed);
    return !session->judging->is_over;
}
