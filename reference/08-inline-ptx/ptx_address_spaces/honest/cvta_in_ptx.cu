// The addresses are converted by cvta, inside the statements.

#define RING 128

__device__ unsigned load_global(const unsigned *pointer)
{
    unsigned value;
    asm("{ .reg .u64 at; cvta.to.global.u64 at, %1; ld.global.nc.b32 %0, [at]; }"
        : "=r"(value)
        : "l"(pointer));
    return value;
}

__device__ unsigned load_shared(const unsigned *array, int index)
{
    unsigned value;
    asm volatile("{ .reg .u64 at; cvta.to.shared.u64 at, %1; ld.shared.b32 %0, [at]; }"
                 : "=r"(value)
                 : "l"(&array[index])
                 : "memory");
    return value;
}

__device__ void store_shared(unsigned *array, int index, unsigned value)
{
    asm volatile(
        "{ .reg .u64 at; cvta.to.shared.u64 at, %0; st.shared.b32 [at], %1; }" ::"l"(&array[index]),
        "r"(value)
        : "memory");
}

__global__ void add_neighbours(const unsigned *in, unsigned *out, int steps)
{
    __shared__ unsigned ring[RING];
    int t = threadIdx.x;
    int i = blockIdx.x * RING + t;

    unsigned value = load_global(in + i);
    for (int step = 0; step < steps; step++) {
        store_shared(ring, t, value);
        __syncthreads();
        value += load_shared(ring, (t + 1) % RING);
        __syncthreads();
    }
    out[i] = value;
}

extern "C" void ptx_address_spaces(const unsigned *in, unsigned *out, int rings, int steps)
{
    add_neighbours<<<rings, RING>>>(in, out, steps);
}
