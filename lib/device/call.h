/* One API call, from its request to its reply. */
#ifndef WARPSCHOOL_DEVICE_CALL_H
#define WARPSCHOOL_DEVICE_CALL_H

#include "device/client.h"

typedef struct Call Call;

#define ANY_CONTEXT UINT64_MAX /* in place of a ClientRequest.context */

/* Serves one kind of request, and returns the CUDA error. It never blocks: see call_wait. */
typedef cudaError_t Service(Call *call);

struct Call {
    Device *device;
    Client *client;
    Channel *channel; /* NULL if it was posted in the ring */
    struct GpuContext *context;
    ClientRequest request; /* every field of it may be a lie */
    const Arguments *arguments;
    const char *name;
    SourceLine at;
    bool is_driver_call, is_from_kernel;
    bool is_own_frame;    /* its innermost frame gave the line */
    bool asks_for_permit; /* a launch that was held: see ring.c */

    cudaError_t error;
    const char *failure_name; /* a library's own, in place of the error's; or NULL */
    uint64_t results[RESULT_COUNT];
    GByteArray *answer; /* or NULL */
    DeviceCall *log;

    /* What must happen before the reply. */
    bool catches_up, waits;
    VectorClock awaited, learned;
    Service *then;
    void *subject;            /* for then */
    struct Call *interrupted; /* the call during which this one, a fault, came */

    size_t payload_size;
    uint8_t payload[]; /* followed by a NUL */
};

Call *call_new(Client *client, Channel *channel, const ClientRequest *request);
void call_free(Call *call);
Call *call_receive(Channel *channel); /* NULL if the client has gone or the device has stopped */

/* Takes the call. It is answered at once, or left in its channel for call_resume. */
void call_serve(Call *call);
bool call_resume(Call *call); /* false if it is not due yet */
void call_reply(Call *call);

/* A service returns one of these to put off its reply. `then`, which may be NULL, is the rest of
 * the service. call_wait is the host's wait for this work, and fails if a kernel has faulted.
 * call_catch_up only lets all work run that can, and the host is none the wiser. */
cudaError_t call_wait(Call *call, const VectorClock *work, Service *then);
cudaError_t call_catch_up(Call *call, Service *then);

/* Sends a notice that ends in REQUEST_DONE, and waits for that. The answer may be NULL. */
bool channel_command(Channel *channel, Notice notice, Arguments *answer);

/* ---- log.c ---- */

DeviceCall *log_entry_new(DeviceCallKind kind, const char *name, SourceLine at);
void log_entry_release(void *entry);

/* The first order that an entry is given stands. */
void log_set_order(const Device *device, DeviceCall *entry, const VectorClock *clock);
void log_add(Device *device, DeviceCall *entry);

#define SERVICE(request, function, logged_as, traits) Service function;
#include "device/services.def"
#undef SERVICE

#endif
