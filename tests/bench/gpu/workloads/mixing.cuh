/* One query's attention, in doubles, for scores that are small enough to need no maximum. */
#ifndef WARPSCHOOL_MIXING_CUH
#define WARPSCHOOL_MIXING_CUH

#include "reals.cuh"

/* offset_of(j) is where key j starts in `keys`, and its value in `values`. */
template <int DIM, typename Offset>
__device__ void expect_mix(const float *query, const float *keys, const float *values, size_t count,
                           Offset offset_of, Expected *out)
{
    double sum = 0, mix[DIM] = {};
    for (size_t j = 0; j < count; j++) {
        size_t offset = offset_of(j);
        double score = 0;
        for (int d = 0; d < DIM; d++)
            score += (double)query[d] * keys[offset + d];
        double weight = exp(score / sqrt((double)DIM));
        sum += weight;
        for (int d = 0; d < DIM; d++)
            mix[d] += weight * values[offset + d];
    }
    /* The signs are random, so a mean of many values is about 1 over the root of their count. */
    for (int d = 0; d < DIM; d++)
        out[d] = expect(mix[d] / sum, rsqrt((double)count));
}

#endif
