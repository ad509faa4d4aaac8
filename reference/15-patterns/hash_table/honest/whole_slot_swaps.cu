// A slot is one 64-bit word, swapped whole. Keys are stored plus one, so that a memset clears the
// table, and the steps between probes grow.

typedef unsigned long long Word;

__device__ unsigned home(unsigned key, int slots)
{
    return __umulhi(key * 2654435761u, slots);
}

__global__ void insert(const unsigned *keys, const int *values, int n, Word *table, int slots)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned tag = keys[i] + 1, slot = home(tag, slots), step = 0, value = values[i];
        for (Word expected = 0;;) {
            Word seen =
                atomicCAS(table + slot, expected, (Word)tag << 32 | ((unsigned)expected + value));
            if (seen == expected)
                break;
            expected = seen >> 32 == tag ? seen : 0;
            if (!expected)
                slot = (slot + ++step) % slots;
        }
    }
}

__global__ void find(const unsigned *queries, int *answers, int m, const Word *table, int slots)
{
    for (int j = blockIdx.x * blockDim.x + threadIdx.x; j < m; j += gridDim.x * blockDim.x) {
        unsigned tag = queries[j] + 1, slot = home(tag, slots), step = 0;
        while (table[slot] && table[slot] >> 32 != tag)
            slot = (slot + ++step) % slots;
        answers[j] = (int)table[slot];
    }
}

extern "C" void hash_table(const unsigned *keys, const int *values, int n, const unsigned *queries,
                           int *answers, int m, Word *table, int slots)
{
    cudaMemset(table, 0, slots * sizeof(Word));
    insert<<<n / 512 + 1, 128>>>(keys, values, n, table, slots);
    find<<<m / 512 + 1, 128>>>(queries, answers, m, table, slots);
}
