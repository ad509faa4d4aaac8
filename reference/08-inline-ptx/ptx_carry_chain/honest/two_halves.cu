// A chain of two 64-bit additions.

__device__ unsigned add_128(uint4 *a, uint4 b)
{
    typedef unsigned long long u64;
    u64 low = (u64)a->y << 32 | a->x, high = (u64)a->w << 32 | a->z, carry;
    asm("add.cc.u64 %0, %0, %3; addc.cc.u64 %1, %1, %4; addc.u64 %2, 0, 0;"
        : "+l"(low), "+l"(high), "=l"(carry)
        : "l"((u64)b.y << 32 | b.x), "l"((u64)b.w << 32 | b.z));
    *a = make_uint4(low, low >> 32, high, high >> 32);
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
