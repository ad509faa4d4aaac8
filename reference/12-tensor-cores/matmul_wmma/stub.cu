// Multiply matrices of halves on the tensor cores. The lesson is in README.md.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half *a, const half *b, float *c, int m, int n, int k)
{
    // TODO: find this warp's 16 x 16 tile of c, and clear an accumulator fragment.
    // TODO: for each 16 of k, load a fragment of a and one of b, and multiply them.
    // TODO: store the accumulator.
}

extern "C" void matmul_wmma(const half *a, const half *b, float *c, int m, int n, int k)
{
    // TODO: launch a warp for each tile of c.
}
