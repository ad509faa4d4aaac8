#include "sim/lanes.h"

#include <glib.h>

static VectorLevel widest_supported(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
        return VECTORS_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return VECTORS_AVX2;
#endif
    return VECTORS_BASELINE;
}

VectorLevel vector_level(void)
{
    const char *cap = g_getenv("WARPSCHOOL_VECTORS");
    if (g_strcmp0(cap, "baseline") == 0)
        return VECTORS_BASELINE;
    return MIN(widest_supported(), g_strcmp0(cap, "avx2") == 0 ? VECTORS_AVX2 : VECTORS_AVX512);
}

const char *vector_features(VectorLevel level)
{
    static const char *const features[VECTOR_LEVELS] = {"", AVX2_FEATURES, AVX512_FEATURES};
    return features[level];
}
