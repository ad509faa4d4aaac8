// Filter a signal, with each input in the right memory. The lesson is in README.md.

#define MAX_RADIUS 15

// TODO: declare what belongs in constant memory.

__global__ void filter(const float *in, float *out, int radius, int n)
{
    // TODO: compute one output, taking samples outside the signal as 0.
}

// weights points to host memory.
extern "C" void constant_filter(const float *weights, const float *in, float *out, int radius,
                                int n)
{
    // TODO: fill constant memory, and launch filter.
}
