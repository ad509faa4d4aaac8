/* A call's way: its shape is checked, its service runs, it may wait, and it is answered. */
#include "device/call.h"

#include "device/errors.h"
#include "device/stream.h"
#include "device/timeline.h"

#include <string.h>

enum {
    UNLOGGED = 1 << 0,
    ANY_TIME = 1 << 1,
    PAST_FAULTS = 1 << 2,
    REVOKES = 1 << 3,
    INTERNAL = UNLOGGED | ANY_TIME | PAST_FAULTS,
};

static const struct {
    Service *serve;
    DeviceCallKind logged_as;
    unsigned traits;
} services[REQUEST_KINDS] = {
#define SERVICE(request, function, logged_as, traits) \
    [REQUEST_##request] = {function, CALL_##logged_as, traits},
#include "device/services.def"
};

/* The name goes into findings, so it is kept to plain characters. Its "_v2" is left out. */
static const char *take_name(Device *device, char *name, size_t capacity)
{
    name[capacity - 1] = '\0';
    for (char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("_<> ", *c))
            *c = '?';
    char *version = strstr(name, "_v");
    if (version && g_ascii_isdigit(version[2]))
        *version = '\0';
    return g_string_chunk_insert_const(device->names, name);
}

Call *call_new(Client *client, Channel *channel, const ClientRequest *request)
{
    Device *device = client->device;
    Call *call = g_malloc0(sizeof *call + request->payload_size + 1);
    call->device = device;
    call->client = client;
    call->channel = channel;
    call->context = client->contexts->pdata[request->gpu % client->contexts->len];
    call->request = *request;
    call->arguments = &call->request.arguments;
    call->payload_size = request->payload_size;
    call->name = take_name(device, call->request.name, sizeof request->name);
    call->is_driver_call = names_driver_call(call->name);
    call->at = lines_find(device->lines, request->frames, 1);
    call->is_own_frame = call->at.file;
    if (!call->is_own_frame)
        call->at = lines_find(device->lines, request->frames, MAX_FRAMES);
    if (call->at.file)
        device->last_call_at = call->at;
    call->log = log_entry_new(services[request->kind].logged_as, call->name, call->at);
    call->log->thread = request->thread;
    call->log->gpu = call->context->ordinal;
    return call;
}

void call_free(Call *call)
{
    g_clear_pointer(&call->interrupted, call_free);
    g_clear_pointer(&call->answer, g_byte_array_unref);
    log_entry_release(call->log);
    vector_clear(&call->awaited);
    vector_clear(&call->learned);
    g_free(call);
}

Call *call_receive(Channel *channel)
{
    ClientRequest request;
    if (!channel_receive(channel, &request, sizeof request))
        return NULL;
    if (request.kind >= REQUEST_KINDS || request.payload_size > MAX_PAYLOAD) {
        device_stop(channel->client->device, DEVICE_GARBLED);
        return NULL;
    }
    Call *call = call_new(channel->client, channel, &request);
    if (!channel_receive(channel, call->payload, call->payload_size))
        g_clear_pointer(&call, call_free);
    return call;
}

/* ---- Replying ---- */

/* Before the host runs on, everything that it must not touch is closed, and work that will need
 * the host's memory has a thread to ask. */
static void prepare_host(Call *call)
{
    Client *client = call->client;
    client->current = call->channel;
    device_announce(call->device, false);
    guard_settle(client);
    unwritten_send_watches(client);
    if (client->scheduler.needing_host && !client->has_helpers &&
        call->request.kind != REQUEST_SIGNAL) {
        client->has_helpers = true;
        channel_notify(call->channel, &(Notice){.kind = NOTICE_START_HELPERS}, NULL, -1);
    }
}

void call_reply(Call *call)
{
    Client *client = call->client;
    Channel *channel = call->channel;
    call->log->error = (int)call->error;
    if (!(services[call->request.kind].traits & UNLOGGED)) {
        log_set_order(call->device, call->log, &client->waited_for);
        log_add(call->device, call->log);
    }
    if (channel) {
        if (!call->interrupted)
            prepare_host(call);
        if (call->asks_for_permit && !call->context->captures->len) {
            call->results[0] = client->permit;
            call->results[1] = call->is_own_frame;
        }
        Notice notice = {NOTICE_REPLY, (int32_t)call->error, call->answer ? call->answer->len : 0,
                         .host_time = client->time};
        memcpy(notice.values, call->results, sizeof notice.values);
        channel_notify(channel, &notice, call->answer ? call->answer->data : NULL, -1);
        channel->call = g_steal_pointer(&call->interrupted);
        channel->is_listening = channel->call;
    }
    call_free(call);
}

/* ---- Waiting ---- */

cudaError_t call_catch_up(Call *call, Service *then)
{
    call->catches_up = true;
    call->then = then;
    return cudaSuccess;
}

cudaError_t call_wait(Call *call, const VectorClock *work, Service *then)
{
    call->waits = true;
    vector_copy(&call->awaited, work);
    vector_copy(&call->learned, work);
    return call_catch_up(call, then);
}

/* A helper's request, and an exchange, are answered by others. */
static void reply_unless_put_off(Call *call)
{
    bool is_kept = !call->error &&
                   (call->request.kind == REQUEST_HELP || call->request.kind == REQUEST_EXCHANGE);
    if (!call->channel || (!call->catches_up && !is_kept))
        call_reply(call);
}

bool call_resume(Call *call)
{
    if (!call->catches_up || !vector_covers(&call->client->scheduler.finished, &call->awaited))
        return false;
    call->client->current = call->channel;
    Service *then = g_steal_pointer(&call->then);
    bool has_waited = call->waits;
    call->catches_up = call->waits = false;
    if (has_waited)
        call->error = host_has_waited(call, &call->learned);
    if (then && (!call->error || services[call->request.kind].traits & PAST_FAULTS))
        call->error = then(call);
    reply_unless_put_off(call);
    return true;
}

/* ---- Serving ---- */

static cudaError_t admit_and_serve(Call *call)
{
    unsigned traits = services[call->request.kind].traits;
    if (call_is_from_host_function(call) && !(traits & ANY_TIME))
        return misuse(call, cudaErrorNotPermitted,
                      "make the call from the thread that queued the host function",
                      "a host function may not call CUDA");
    if (call->context->sticky && !(traits & PAST_FAULTS))
        return call->context->sticky;
    if (traits & REVOKES)
        ring_revoke_permits(call->client);
    return services[call->request.kind].serve(call);
}

void call_serve(Call *call)
{
    Channel *channel = call->channel;
    RequestKind kind = call->request.kind;
    if (channel) {
        call->client->current = channel;
        call->interrupted = channel->call;
        channel->call = call;
        channel->is_listening = true;
    }
    if (kind == REQUEST_LAUNCH || kind == REQUEST_COPY)
        g_clear_pointer(&call->device->excused, finding_free);
    call->client->calls++;
    timeline_note_call(call);
    host_function_tell(call);
    call->error = admit_and_serve(call);
    reply_unless_put_off(call);
}

/* While it obeys a notice, the client may only fault. */
bool channel_command(Channel *channel, Notice notice, Arguments *answer)
{
    notice.wants_done = true;
    if (!channel_notify(channel, &notice, NULL, -1))
        return false;
    for (Call *call; (call = call_receive(channel));) {
        RequestKind kind = call->request.kind;
        if (kind == REQUEST_SIGNAL && !channel->call->interrupted) {
            call_serve(call);
            continue;
        }
        if (answer)
            *answer = call->request.arguments;
        call_free(call);
        if (kind == REQUEST_DONE)
            return true;
        device_stop(channel->client->device, DEVICE_GARBLED);
    }
    return false;
}
