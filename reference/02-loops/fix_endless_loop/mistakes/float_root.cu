// A float cannot tell a large square from the number before it.
// expect: wrong-value

__device__ int integer_root(int a)
{
    return (int)sqrtf(a);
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
