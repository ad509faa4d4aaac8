// Time a copy with events. The lesson is in README.md.

#include <string.h>

// Copies host to device, and returns the rate in GB/s.
static float timed_copy(const char *host, char *device, size_t bytes)
{
    // TODO: put the copy between two events.
    return 0.0f;
}

extern "C" void bandwidth(const char *host, char *device, float *rates, size_t bytes)
{
    rates[0] = timed_copy(host, device, bytes);

    // TODO: rates[1], for the same bytes in pinned memory.
}
