// With = in place of +, lanes that skip the load have no value.
// expect: uninitialized

__device__ int look_up(const int *table, int size, int index, int fallback)
{
    int value = fallback;
    asm("{\n\t"
        ".reg .pred inside;\n\t"
        "setp.lt.u32 inside, %1, %2;\n\t"
        "@inside ld.s32 %0, [%3];\n\t"
        "}"
        : "=r"(value)
        : "r"(index), "r"(size), "l"(table + index));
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
