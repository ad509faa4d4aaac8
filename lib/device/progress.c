/* The stand-in answers a SIGXCPU with the line that it interrupted. */
#include "device/progress.h"

#include "device/call.h"
#include "device/kernel.h"

#include <signal.h>
#include <string.h>

enum { ANSWER_MILLISECONDS = 500 };

/* A signal would cut a sleep short. */
static bool is_computing(const Client *client)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", client->pid), *text = NULL;
    const char *after_name =
        g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return after_name && g_str_has_prefix(after_name, ") R");
}

static const Work *kernel_under_way(const Client *client)
{
    const GPtrArray *busy = client->scheduler.busy;
    for (guint i = 0; i < busy->len; i++) {
        const Work *work = g_queue_peek_head(&((Queue *)busy->pdata[i])->pending);
        if (work_has_begun(work))
            return work;
    }
    return NULL;
}

SimProgress device_progress(Device *device)
{
    for (guint i = 0; i < device->clients->len; i++) {
        const Client *client = device->clients->pdata[i];
        const Work *work = device->running ? device->running : kernel_under_way(client);
        if (work) {
            const SimKernel *kernel = ((const Kernel *)work->task.subject)->sim;
            SimProgress progress = sim_progress(device->sim);
            if (progress.kernel != kernel)
                progress = (SimProgress){.kernel = kernel};
            progress.line = progress.line.file ? progress.line : work->task.at;
            return progress;
        }
        if (client_listener(client) && !client->has_helpers)
            device->host_at = device->last_call_at;
        else if (!client->is_gone && client->pid && is_computing(client) &&
                 device->options.host_cpu_seconds == 0)
            kill(client->pid, SIGXCPU);
    }
    SimProgress progress = {.line = device->host_at};
    device->host_at = (SourceLine){0};
    return progress;
}

SourceLine progress_stop_host(Client *client)
{
    const Channel *listener = client_listener(client);
    if (client->is_gone || !client->pid || client->channels->len == 0)
        return (SourceLine){0};
    if (listener && listener->call->request.kind != REQUEST_HELP)
        return listener->call->at;
    Channel *channel = client->channels->pdata[0];
    kill(client->pid, SIGXCPU);
    if (channel->call ||
        poll(&(struct pollfd){channel->socket, POLLIN, 0}, 1, ANSWER_MILLISECONDS) != 1)
        return (SourceLine){0};
    channel->is_listening = (channel->call = call_receive(channel)) != NULL;
    client->current = channel;
    return channel->call ? channel->call->at : (SourceLine){0};
}
