/* What the workloads over one long array share: their sizes, their signature, and CUB's scratch. */
#ifndef WARPSCHOOL_ARRAY_CUH
#define WARPSCHOOL_ARRAY_CUH

#include "../measure.cuh"

// clang-format off
#define ARRAY_CASES                               \
    {"2^28 elements", {1 << 28}, DATA_UNIFORM},   \
    {"1024^2 elements", {1 << 20}, DATA_UNIFORM}, \
    {"8192^2 elements", {1 << 26}, DATA_UNIFORM}, \
    {"100000007 elements", {100000007}, DATA_UNIFORM}
// clang-format on

/* Allocated with the inputs, so that CUB is not timed allocating. It is ample for every case. */
enum { SCRATCH_BYTES = 64 << 20 };
inline void *scratch;

template <typename In, typename Out> void call_on_array(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const In *, Out *, int))entry)((const In *)problem->input[0], (Out *)problem->output,
                                              problem->size[0]);
}

#endif
