// Sum windows from a shared tile with a halo. The lesson is in README.md.

#define RADIUS 8
#define BLOCK 256

__global__ void window_sums(const float *in, float *out, int n)
{
    // TODO: fill a shared tile, halo included, then add up this thread's window from it.
}

extern "C" void stencil_halo(const float *in, float *out, int n)
{
    window_sums<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n);
}
