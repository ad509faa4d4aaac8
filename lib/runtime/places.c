/* A frame is an address in the executable. Any other place is told to the device once, which gives
 * a number that can stand as a frame. */
#include "runtime/standin.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    uint64_t position;
    uint32_t frame;
} Place;

static void *places; /* a tree */

static int compare(const void *one, const void *other)
{
    const Place *a = one, *b = other;
    return a->position != b->position ? (a->position < b->position ? -1 : 1)
                                      : strcmp(a->path, b->path);
}

static const Place *introduce(const char *path, uint64_t position, bool is_script)
{
    Forwarded *call = CALL(REQUEST_NAME_PLACE, .place = {position, is_script});
    call->payload = path;
    call->payload_size = strlen(path);
    call->frames = (const uint32_t[MAX_FRAMES]){0};
    forward(call);
    Place *place = checked(malloc(sizeof *place + call->payload_size + 1));
    *place = (Place){memcpy(place + 1, path, call->payload_size + 1), position,
                     (uint32_t)call->results[0]};
    return *(const Place **)checked(tsearch(place, &places, compare));
}

uint32_t frame_for_place(const char *path, uint64_t position, bool is_script)
{
    standin_lock();
    const Place *const *known = tfind(&(Place){path, position, 0}, &places, compare);
    uint32_t frame = (known ? *known : introduce(path, position, is_script))->frame;
    standin_unlock();
    return frame;
}

void forget_places(void)
{
    tdestroy(places, free);
    places = NULL;
}
