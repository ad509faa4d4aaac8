// Sum an array, with warps that add by shuffles. The lesson is in README.md.

enum { WARP = 32, THREADS = 256 };

// Called by all 32 lanes together. Lane 0 gets the sum of their values.
__device__ float warp_sum(float value)
{
    // TODO: five shuffles.
    return value;
}

__global__ void add_up(const float *in, float *out, int n)
{
    // TODO: sum this thread's elements, then the warp's, then the block's, and add that to *out.
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    // TODO: set *out to zero, and launch add_up.
}
