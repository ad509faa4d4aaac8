// A guess that has settled is equal to the next one for ever.
// expect: hang

__device__ int integer_root(int a)
{
    if (a == 0)
        return 0;
    int guess = a;
    int next = (guess + 1) / 2;
    while (next <= guess) {
        guess = next;
        next = (guess + a / guess) / 2;
    }
    return guess;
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
