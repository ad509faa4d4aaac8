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
    bool was_passed;
    uint8_t seen[];
} Shadow;

static Shadow *shadows;

void shadows_add(const void *bytes, size_t size)
{
    size = MIN(size, LARGEST_PART);
    Shadow *shadow = checked(malloc(sizeof *shadow + size));
    standin_lock();
    *shadow = (Shadow){shadows, bytes, size, false};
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

static bool points_into(const Shadow *shadow, const char *arguments, size_t size)
{
    for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, arguments + at, sizeof word);
        if (word - WORD(shadow->bytes) < shadow->size)
            return true;
    }
    return false;
}

void shadows_note_arguments(const char *api, const char *arguments, size_t size)
{
    standin_lock();
    for (Shadow *shadow = shadows; shadow; shadow = shadow->next) {
        uint64_t address;
        if (shadow->was_passed || !points_into(shadow, arguments, size) ||
            find_symbol(api, shadow->bytes, &address, NULL))
            continue;
        shadow->was_passed = true;
        forward(CALL_AS(api, REQUEST_SHADOW_PASSED, .shadow = {address, WORD(shadow->bytes)}));
    }
    standin_unlock();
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
