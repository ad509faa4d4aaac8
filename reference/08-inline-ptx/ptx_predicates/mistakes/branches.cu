// Right, but a branch guards the load.
// expect: technique: diverge

__device__ int look_up(const int *table, int size, int index, int fallback)
{
    int value = fallback;
    if (index >= 0 && index < size)
        asm volatile("ld.s32 %0, [%1];" : "=r"(value) : "l"(table + index));
    return value;
}

__global__ void add_pairs(const int *table, const int *first, const int *second, int fallback,
                          int *out, int size, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] =
            look_up(table, size, first[i], fallback) + look_up(table, size, second[i], fallback);
}

extern "C" void ptx_predicates(const int *table, const int *first, const int *second, int fallback,
                               int *out, int size, int n)
{
    add_pairs<<<(n + 255) / 256, 256>>>(table, first, second, fallback, out, size, n);
}
