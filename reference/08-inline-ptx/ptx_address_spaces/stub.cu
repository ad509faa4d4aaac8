// Load and store in a named address space. The lesson is in README.md.

#define RING 128

__device__ unsigned load_global(const unsigned *pointer)
{
    // TODO: ld.global
    return 0;
}

// Reads element index of an array in shared memory.
__device__ unsigned load_shared(const unsigned *array, int index)
{
    // TODO: ld.shared
    return 0;
}

// Writes element index of an array in shared memory.
__device__ void store_shared(unsigned *array, int index, unsigned value)
{
    // TODO: st.shared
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
