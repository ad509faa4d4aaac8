/* Launches that skip the round trip. Each thread remembers the permits that its launches got, and
 * posts a later launch in the ring if it differs only in its arguments and in a smaller grid. */
#include "runtime/standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { SLOT_BITS = 6 };

typedef struct {
    uint64_t permit;
    uint32_t gpu, is_per_thread, payload_size;
    Arguments arguments;
} Permit;

static Ring *ring;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local Permit permits[1 << SLOT_BITS];
static _Atomic uint32_t known_sites[1 << SLOT_BITS];

static size_t slot_of(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

static Permit *permit_for(const Arguments *arguments)
{
    return &permits[slot_of(arguments->launch.kernel + (arguments->launch.stream << 8) +
                            arguments->launch.block[0])];
}

void posting_begin(Ring *shared)
{
    ring = shared;
}

bool posting_knows_site(uint32_t frame)
{
    return frame && known_sites[slot_of(frame)] == frame;
}

void posting_note_reply(const ClientRequest *request, const uint64_t results[RESULT_COUNT])
{
    if (request->kind != REQUEST_LAUNCH || !results[0])
        return;
    *permit_for(&request->arguments) = (Permit){results[0], request->gpu, request->is_per_thread,
                                                request->payload_size, request->arguments};
    if (results[1])
        known_sites[slot_of(request->frames[0])] = request->frames[0];
}

static bool is_permitted(const ClientRequest *request)
{
    const Permit *permit = permit_for(&request->arguments);
    const __typeof__(request->arguments.launch) *now = &request->arguments.launch,
                                                *then = &permit->arguments.launch;
    bool is_alike = permit->permit == ring->permit && permit->gpu == request->gpu &&
                    permit->is_per_thread == request->is_per_thread &&
                    permit->payload_size == request->payload_size && now->kernel == then->kernel &&
                    now->shared == then->shared && now->stream == then->stream &&
                    now->is_cooperative == then->is_cooperative;
    for (int axis = 0; axis < 3; axis++)
        is_alike &= now->block[axis] == then->block[axis] && now->grid[axis] - 1 < then->grid[axis];
    return is_alike && !(now->cluster[0] | now->cluster[1] | now->cluster[2]);
}

bool posting_try(const ClientRequest *request, const void *payload)
{
    if (request->kind != REQUEST_LAUNCH || !ring ||
        request->payload_size > sizeof ring->postings->payload || !is_permitted(request))
        return false;
    pthread_mutex_lock(&mutex);
    uint32_t written = ring->written;
    bool has_room = written - ring->read < RING_SLOTS;
    if (has_room) {
        Posting *posting = &ring->postings[written % RING_SLOTS];
        posting->request = *request;
        memcpy(posting->payload, payload, request->payload_size);
        atomic_store_explicit(&ring->written, written + 1, memory_order_release);
    }
    pthread_mutex_unlock(&mutex);
    return has_room;
}
