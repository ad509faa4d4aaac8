// Finds the root's 15 bits from the top down, in a fixed number of trips.

__device__ int integer_root(int a)
{
    int root = 0;
    for (int bit = 1 << 14; bit > 0; bit /= 2) {
        if ((root + bit) * (root + bit) <= a)
            root += bit;
    }
    return root;
}

__global__ void take_roots(const int *in, int *roots, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        roots[i] = integer_root(in[i]);
}

extern "C" void fix_endless_loop(const int *in, int *roots, int n)
{
    take_roots<<<(n + 127) / 128, 128>>>(in, roots, n);
}
