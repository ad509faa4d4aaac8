// Add up values by key in a hash table, and look keys up. The lesson is in README.md.

enum { THREADS = 256 };
constexpr unsigned EMPTY = 0xffffffff;

struct Slot {
    unsigned key;
    int sum;
};

// Every bit of the key bears on the low bits of the result.
__device__ unsigned hash(unsigned key)
{
    for (int round = 0; round < 2; round++) {
        key *= 0x9e3779b1;
        key ^= key >> 16;
    }
    return key;
}

// TODO: a kernel that clears the table, one that inserts, and one that looks up.

extern "C" void hash_table(const unsigned *keys, const int *values, int n, const unsigned *queries,
                           int *answers, int m, Slot *table, int slots)
{
    // TODO: launch all three.
}
