// The lowest word takes in a carry that nothing has set.
// expect: uninitialized

__device__ unsigned add_128(uint4 *a, uint4 b)
{
    unsigned carry;
    asm("addc.cc.u32 %0, %0, %5;\n\t"
        "addc.cc.u32 %1, %1, %6;\n\t"
        "addc.cc.u32 %2, %2, %7;\n\t"
        "addc.cc.u32 %3, %3, %8;\n\t"
        "addc.u32    %4, 0, 0;"
        : "+r"(a->x), "+r"(a->y), "+r"(a->z), "+r"(a->w), "=r"(carry)
        : "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w));
    return carry;
}

__global__ void add_all(const uint4 *a, const uint4 *b, uint4 *sums, unsigned *carries, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uint4 sum = a[i];
        carries[i] = add_128(&sum, b[i]);
        sums[i] = sum;
    }
}

extern "C" void ptx_carry_chain(const uint4 *a, const uint4 *b, uint4 *sums, unsigned *carries,
                                int n)
{
    add_all<<<(n + 255) / 256, 256>>>(a, b, sums, carries, n);
}
