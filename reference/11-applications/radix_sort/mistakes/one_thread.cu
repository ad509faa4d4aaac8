// Right, but one thread makes each split.
// expect: technique: warp

__global__ void split(const unsigned *from, unsigned *to, unsigned bit, int n)
{
    int next = 0;
    for (int i = 0; i < n; i++)
        if (!(from[i] & bit))
            to[next++] = from[i];
    for (int i = 0; i < n; i++)
        if (from[i] & bit)
            to[next++] = from[i];
}

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    unsigned *spare;
    cudaMalloc(&spare, n * sizeof(unsigned));
    for (int pass = 0; pass < bits; pass++) {
        unsigned *to = (bits - pass) % 2 ? out : spare;
        split<<<1, 1>>>(in, to, 1u << pass, n);
        in = to;
    }
    cudaFree(spare);
}
