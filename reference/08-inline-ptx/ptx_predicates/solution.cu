// A guarded load needs no branch: the warp issues it once, and lanes whose predicate is false
// touch no memory and keep the value that they had. Both look-ups can be in flight together.

// table[index] if 0 <= index < size, otherwise fallback.
__device__ int look_up(const int *table, int size, int index, int fallback)
{
    // Compared as unsigned, a negative index is huge, so one setp checks both ends.
    int value = fallback;
    asm("{\n\t"
        ".reg .pred inside;\n\t"
        "setp.lt.u32 inside, %1, %2;\n\t"
        "@inside ld.s32 %0, [%3];\n\t"
        "}"
        : "+r"(value)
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
