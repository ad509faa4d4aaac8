/* A process that calls CUDA, and the sockets that lead to it. See runtime/protocol.h. */
#ifndef WARPSCHOOL_DEVICE_CLIENT_H
#define WARPSCHOOL_DEVICE_CLIENT_H

#include "device/guard.h"
#include "device/server.h"
#include "device/unwritten.h"
#include "device/work.h"

typedef struct Channel {
    struct Client *client;
    int socket;
    uint8_t *window;
    struct Call *call; /* that has not been answered yet, or NULL */
    bool is_listening; /* its thread is obeying notices, and not running the program's code */
} Channel;

typedef struct Client {
    Device *device;
    int door;
    pid_t pid; /* once it has knocked */
    bool is_gone;
    GPtrArray *channels;
    Channel *current; /* the best one for notices: its call is being served */

    Ring *ring;
    uint32_t ring_read;
    uint64_t permit; /* what the ring's would be, if the client left it alone */

    /* Threads of the stand-in's own, started when work first needs them. */
    bool has_helpers;
    Channel *helpers[HELPERS];

    GPtrArray *handles;
    GPtrArray *contexts; /* of GpuContext, by ordinal */
    Scheduler scheduler;
    VectorClock waited_for;   /* the work that the host knows to have finished */
    VectorClock all_but_done; /* that, and the small uploads that it has made since */
    uint64_t time;            /* the host's place on the timeline, in nanoseconds */
    uint32_t polls;           /* queries in a row that were told "not ready" */
    SharedMemory shared;
    Unwritten unwritten;
    GPtrArray *set_shadows;  /* of Allocation: see shadows.c */
    GPtrArray *reservations; /* of Allocation: see virtual_memory.c */
    uint64_t calls;
    bool has_queried;   /* since it last waited */
    const Task *moving; /* the copy whose bytes it is moving, or NULL */
} Client;

/* Takes the socket. */
Client *client_new(Device *device, int door);
void client_free(void *data);

void client_answer_door(Client *client);
void client_hang_up(Client *client);

/* A channel on which a notice would be obeyed now, or NULL. */
Channel *client_listener(const Client *client);

/* A notice with no payload, obeyed before any of its threads is answered. */
void client_order(const Client *client, Notice notice);

/* Whether each of its threads waits for the device, so that none can change memory. */
bool client_is_blocked(const Client *client);

/* These return false if the channel is NULL, the client has gone or the device has stopped. */
bool channel_receive(Channel *channel, void *data, size_t size);
bool channel_notify(Channel *channel, const Notice *notice, const void *payload, int fd);

/* Memory that can be shared with a client, and that it cannot shrink. NULL if there is none. */
uint8_t *shared_memory_new(size_t size, int *fd);

/* ---- ring.c ---- */

void ring_send(Client *client);
void ring_drain(Client *client); /* serves the launches that were posted */
void ring_revoke_permits(Client *client);

#endif
