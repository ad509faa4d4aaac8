// An access that names its space skips the hardware's test of which window an address lies in,
// and a shared address fits in one 32-bit register. Instructions such as ldmatrix and cp.async
// take their shared addresses in just this way.

#define RING 128

__device__ unsigned load_global(const unsigned *pointer)
{
    unsigned value;
    asm volatile("ld.global.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(__cvta_generic_to_global(pointer))
                 : "memory");
    return value;
}

// Reads element index of an array in shared memory.
__device__ unsigned load_shared(const unsigned *array, int index)
{
    // The address is the same at every step, but the value there is not: hence volatile.
    unsigned address = (unsigned)__cvta_generic_to_shared(array + index);
    unsigned value;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
    return value;
}

// Writes element index of an array in shared memory.
__device__ void store_shared(unsigned *array, int index, unsigned value)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(array + index);
    asm volatile("st.shared.u32 [%0], %1;" : : "r"(address), "r"(value) : "memory");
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
