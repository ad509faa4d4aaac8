/* Seeded data from SplitMix64: a counter, scrambled. It needs nothing but integer arithmetic, so
 * its values are the same everywhere. */
#include "warpschool.h"

#include <math.h>

uint64_t ws_random_bits(WsRandom *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

WsRandom ws_random_new(uint64_t seed, const char *name)
{
    WsRandom random = {seed};
    for (; *name; name++)
        random.state = ws_random_bits(&random) ^ (unsigned char)*name;
    return random;
}

int32_t ws_random_int(WsRandom *random, int32_t low, int32_t high)
{
    /* 64 bits reduced to at most 32: the bias is below one part in 2^32. */
    uint64_t span = (uint64_t)((int64_t)high - low) + 1;
    return (int32_t)(low + (int64_t)(ws_random_bits(random) % span));
}

float ws_random_float(WsRandom *random, float low, float high)
{
    double unit = (double)(ws_random_bits(random) >> 11) * 0x1p-53;
    float value = (float)(low + unit * ((double)high - low));
    return value < high ? value : nextafterf(high, low);
}

void ws_fill_bytes(WsRandom *random, void *out, size_t size)
{
    unsigned char *bytes = out;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)ws_random_bits(random);
}

void ws_fill_ints(WsRandom *random, int32_t *out, size_t count, int32_t low, int32_t high)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ws_random_int(random, low, high);
}

void ws_fill_floats(WsRandom *random, float *out, size_t count, float low, float high)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ws_random_float(random, low, high);
}
