// Each end has its own comparison, and a second guard supplies the fallback.

__device__ int look_up(const int *table, int size, int index, int fallback)
{
    int value;
    asm volatile("{ .reg .pred low, high, outside;\n"
                 "setp.lt.s32 low, %1, 0;\n"
                 "setp.ge.s32 high, %1, %2;\n"
                 "or.pred outside, low, high;\n"
                 "@!outside ld.global.b32 %0, [%3];\n"
                 "@outside mov.b32 %0, %4; }"
                 : "=r"(value)
                 : "r"(index), "r"(size), "l"(table + index), "r"(fallback));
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
