/* Counting the 65,536 values of an array of 16-bit keys. */
#include "histogram.cuh"

static const Case cases[] = {
    ARRAY_CASES,
    {},
};

const Workload workload = {
    LIMIT_MEMORY,
    cases,
    "cub::DeviceHistogram",
    (EntryPoint)cub_histogram<unsigned short>,
    prepare_histogram<unsigned short>,
    call_on_array<unsigned short, unsigned>,
    check_histogram,
};
