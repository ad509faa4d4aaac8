/* A __device__ or __constant__ variable has a shadow in the host's memory, which only lends its
 * address as a name. A program that sets the shadow has set nothing that a kernel can see, so the
 * device is told of changes before a launch. */
#include "runtime/standin.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_PART = 64 << 10, /* of one variable that is compared */
    FIRST_LAUNCHES = 64,     /* each has a look; then one in so many */
};

typedef struct Shadow {
    struct Shadow *next;
    const void *bytes;
    size_t size;
    uint8_t seen[];
} Shadow;

static Shadow *shadows;

void shadows_add(const void *bytes, size_t size)
{
    size = MIN(size, LARGEST_PART);
    Shadow *shadow = checked(malloc(sizeof *shadow + size));
    standin_lock();
    *shadow = (Shadow){shadows, bytes, size};
    memcpy(shadow->seen, bytes, size);
    shadows = shadow;
    standin_unlock();
}

static void tell_of(const char *api, const Shadow *shadow)
{
    uint64_t address;
    if (find_symbol(api, shadow->bytes, &address, NULL))
        return;
    Forwarded *call =
        CALL_AS(api, REQUEST_SHADOW_SET, .shadow = {address, frame_at(WORD(shadow->bytes))});
    call->payload = shadow->seen;
    call->payload_size = shadow->size;
    forward(call);
}

void shadows_review(const char *api)
{
    static _Atomic uint64_t launches;
    uint64_t launch = launches++;
    if (launch > FIRST_LAUNCHES && launch % FIRST_LAUNCHES)
        return;
    standin_lock();
    for (Shadow *shadow = shadows; shadow; shadow = shadow->next) {
        if (memcmp(shadow->seen, shadow->bytes, shadow->size) != 0) {
            memcpy(shadow->seen, shadow->bytes, shadow->size);
            tell_of(api, shadow);
        }
    }
    standin_unlock();
}
