#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 256 * 1024, POLL_MILLISECONDS = 20, CPU_SECONDS = 300, STALL_SECONDS = 1800 };

bool context_cancelled(const Context *context)
{
    return context->cancelled && context->cancelled(context->data);
}

GStrv context_wrap(const Context *context, Phase phase, const char *folder, const char *const *argv)
{
    return context->wrap ? context->wrap(phase, folder, argv, context->data)
                         : g_strdupv((char **)argv);
}

/* A group of its own, so that the compiler's children can be stopped with it. */
static void prepare_child(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

static bool read_to_end(int fd, GString *output, const char *name, const Context *context,
                        GError **error)
{
    gint64 deadline = g_get_monotonic_time() + STALL_SECONDS * (gint64)G_USEC_PER_SEC;
    for (;;) {
        if (context_cancelled(context)) {
            g_set_error_literal(error, BASE_ERROR, BASE_ERROR_CANCELLED, "cancelled");
            return false;
        }
        if (!context->is_patient && g_get_monotonic_time() > deadline)
            return setup_error(error, "%s did not finish in %d seconds", name, STALL_SECONDS);
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char chunk[16384];
        ssize_t length = read(fd, chunk, sizeof chunk);
        if (length == 0 || (length < 0 && errno != EINTR))
            return true;
        if (length > 0 && output->len < OUTPUT_LIMIT)
            g_string_append_len(output, chunk, length);
    }
}

char *process_run(const char *const *argv, const char *folder, const Context *context,
                  bool *succeeded, GError **error)
{
    GPid child;
    int from_child;
    if (!g_spawn_async_with_pipes(folder, (char **)argv, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                  NULL, &child, NULL, &from_child, NULL, error))
        return NULL;

    g_autoptr(GString) output = g_string_new(NULL);
    bool finished = read_to_end(from_child, output, argv[0], context, error);
    close(from_child);
    if (!finished)
        kill(-child, SIGKILL);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *succeeded = status == 0;
    return finished ? g_utf8_make_valid(output->str, (gssize)output->len) : NULL;
}

void words_append(GPtrArray *words, const char *const *list)
{
    for (; list && *list; list++)
        g_ptr_array_add(words, g_strdup(*list));
}

GPtrArray *words_new(const char *first, ...)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    va_list rest;
    va_start(rest, first);
    for (const char *word = first; word; word = va_arg(rest, const char *))
        g_ptr_array_add(words, g_strdup(word));
    va_end(rest);
    return words;
}

bool words_have(GPtrArray *words, const char *word)
{
    return g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL);
}

int words_compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *const *words_argv(GPtrArray *words)
{
    /* Leaves a NULL just past the last word. */
    g_ptr_array_add(words, NULL);
    g_ptr_array_set_size(words, (int)words->len - 1);
    return (const char *const *)words->pdata;
}
