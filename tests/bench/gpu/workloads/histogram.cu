/* Counting the 256 values of an array of bytes. */
#include "histogram.cuh"

static const Case cases[] = {
    ARRAY_CASES,
    {"2^28 elements, 90% one value", {1 << 28}, DATA_SKEWED},
    {"2^28 elements, all one value", {1 << 28}, DATA_CONSTANT},
    {},
};

const Workload workload = {
    LIMIT_MEMORY,
    cases,
    "cub::DeviceHistogram",
    (EntryPoint)cub_histogram<unsigned char>,
    prepare_histogram<unsigned char>,
    call_on_array<unsigned char, unsigned>,
    check_histogram,
};
