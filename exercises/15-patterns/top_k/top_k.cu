// Select the k largest elements of an array. The lesson is in README.md.

enum { BITS = 8, BINS = 1 << BITS, THREADS = 256 };

// Keys rise as the floats do.
__device__ unsigned key_of(float value)
{
    unsigned bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000;
}

__device__ float value_of(unsigned key)
{
    return __uint_as_float(key >> 31 ? key & 0x7fffffff : ~key);
}

// TODO: a kernel that counts digits, one that chooses a digit, and one that gathers.

extern "C" void top_k(const float *in, int n, float *out, int k)
{
    // TODO: find the kth largest key, a digit at a time, and gather the elements down to it.
}
