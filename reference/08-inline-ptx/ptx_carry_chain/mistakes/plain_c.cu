// Right, but the carries come from 64-bit sums.
// expect: technique: addc

__device__ unsigned add_128(uint4 *a, uint4 b)
{
    unsigned long long x = 0ull + a->x + b.x;
    unsigned long long y = (x >> 32) + a->y + b.y;
    unsigned long long z = (y >> 32) + a->z + b.z;
    unsigned long long w = (z >> 32) + a->w + b.w;
    *a = make_uint4(x, y, z, w);
    return w >> 32;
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
