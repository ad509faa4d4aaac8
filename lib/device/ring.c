/* Launches that need no round trip. The reply to a launch may grant a permit, which says that one
 * like it would succeed too, and that the host could not tell if it ran later. While the permit
 * stands the stand-in posts such launches in a ring, which is read before its next request. */
#include "device/call.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

void ring_send(Client *client)
{
    int fd;
    if (client->ring || !(client->ring = (Ring *)(void *)shared_memory_new(sizeof(Ring), &fd)))
        return;
    client->ring->permit = client->permit;
    channel_notify(client->current, &(Notice){.kind = NOTICE_RING}, NULL, fd);
    close(fd);
}

void ring_revoke_permits(Client *client)
{
    client->permit++;
    if (client->ring)
        client->ring->permit = client->permit;
}

void ring_drain(Client *client)
{
    Ring *ring = client->ring;
    uint32_t count = ring ? ring->written - client->ring_read : 0;
    for (uint32_t i = 0; i < count && device_is_running(client->device); i++) {
        const Posting *posting = &ring->postings[client->ring_read++ % RING_SLOTS];
        ClientRequest request = posting->request;
        if (count > RING_SLOTS || request.kind != REQUEST_LAUNCH ||
            request.payload_size > sizeof posting->payload) {
            device_stop(client->device, DEVICE_GARBLED);
            return;
        }
        Call *call = call_new(client, NULL, &request);
        memcpy(call->payload, posting->payload, call->payload_size);
        call_serve(call);
    }
    if (count)
        ring->read = client->ring_read;
}
