// A product with a long inner dimension, a bias and a ReLU. The lesson is in README.md.

#define MOST_SLICES 256 // the workspace has room for this many m x n matrices

__global__ void multiply_slices(const float *a, const float *b, float *partials, int m, int n,
                                int k, int slice_length)
{
    // TODO: a tiled product, over one slice of k.
}

__global__ void finish(const float *partials, const float *bias, float *c, int m, int n, int slices)
{
    // TODO: add up the slices, then apply the bias and the ReLU.
}

extern "C" void matmul_split_k(const float *a, const float *b, const float *bias, float *c,
                               float *workspace, int m, int n, int k)
{
    // TODO: choose the slices, and launch both kernels.
}
