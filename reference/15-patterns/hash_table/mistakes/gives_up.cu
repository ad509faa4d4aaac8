// An insertion gives up after many tries. In a table that is nearly full, some need more.
// expect: wrong-value

enum { THREADS = 256 };
constexpr unsigned EMPTY = 0xffffffff;

struct Slot {
    unsigned key;
    int sum;
};

__device__ unsigned hash(unsigned key)
{
    for (int round = 0; round < 2; round++) {
        key *= 0x9e3779b1;
        key ^= key >> 16;
    }
    return key;
}

__global__ void clear(Slot *table, int slots)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < slots)
        table[i] = Slot{EMPTY, 0};
}

__global__ void insert(const unsigned *keys, const int *values, int n, Slot *table, unsigned mask)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;

    unsigned key = keys[i];
    for (unsigned slot = hash(key) & mask, tries = 0; tries < 256;
         slot = (slot + 1) & mask, tries++) {
        unsigned seen = atomicCAS(&table[slot].key, EMPTY, key);
        if (seen == EMPTY || seen == key) {
            atomicAdd(&table[slot].sum, values[i]);
            return;
        }
    }
}

__global__ void look_up(const unsigned *queries, int *answers, int m, const Slot *table,
                        unsigned mask)
{
    int j = blockIdx.x * THREADS + threadIdx.x;
    if (j >= m)
        return;

    unsigned key = queries[j], slot = hash(key) & mask;
    while (table[slot].key != key && table[slot].key != EMPTY)
        slot = (slot + 1) & mask;
    answers[j] = table[slot].sum;
}

static int blocks_for(int items)
{
    return (items + THREADS - 1) / THREADS;
}

extern "C" void hash_table(const unsigned *keys, const int *values, int n, const unsigned *queries,
                           int *answers, int m, Slot *table, int slots)
{
    clear<<<blocks_for(slots), THREADS>>>(table, slots);
    insert<<<blocks_for(n), THREADS>>>(keys, values, n, table, slots - 1);
    look_up<<<blocks_for(m), THREADS>>>(queries, answers, m, table, slots - 1);
}
