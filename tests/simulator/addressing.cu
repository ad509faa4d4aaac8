// Loads and stores of every width, through seeded patterns of addresses and active lanes, against
// the same loops on the host. Idle lanes point far outside the arrays.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 32, PATTERNS = 300, SPAN = 1024, REACH = 3, WILD = 1 << 14 };

struct Pattern {
    unsigned active;
    int index[THREADS]; // all different if may_store
    bool may_store;
};

// Each active thread reads REACH neighbours, first from global memory and then from shared, and
// writes the last back to the first's place in a copy.
template <class T> __global__ void shuffle_about(const Pattern *patterns, const T *in, T *out)
{
    __shared__ T tile[SPAN];
    const Pattern &pattern = patterns[blockIdx.x];
    T *own = out + blockIdx.x * (SPAN + 2 * REACH * THREADS);
    for (int i = threadIdx.x; i < SPAN; i += THREADS)
        own[i] = tile[i] = in[i];
    __syncthreads();
    int at = pattern.index[threadIdx.x];
    bool active = pattern.active >> threadIdx.x & 1;
    T seen[2 * REACH];
    for (int k = 0; k < 2 * REACH; k++)
        seen[k] = in[0];
    if (active) {
        for (int k = 0; k < REACH; k++) {
            seen[k] = in[at + k];
            seen[REACH + k] = tile[at + k];
        }
    }
    __syncthreads();
    if (active && pattern.may_store) {
        tile[at] = seen[REACH - 1];
        own[at] = seen[2 * REACH - 1];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < SPAN; i += 2 * THREADS)
        own[i] = tile[i];
    for (int k = 0; k < 2 * REACH; k++)
        own[SPAN + k * THREADS + threadIdx.x] = seen[k];
}

static Pattern random_pattern(void)
{
    static const unsigned masks[] = {~0u, ~0u, ~0u, 0xffff, 0xffff0000, 0xfffffffe, 1, 1u << 31};
    static const int steps[] = {0, 1, 1, 1, 2, 17, -1};
    int step = steps[rand() % 7];
    int uppers[] = {0, 16 * step, 16 * step, 300, -20, 1};
    int upper = uppers[rand() % 6];
    int start = rand() % 2 ? 64 : 40 + rand() % 300;
    Pattern pattern = {rand() % 4 ? masks[rand() % 8] : (unsigned)rand() * 3, {0}, true};
    int odd_one = rand() % 3 ? -1 : rand() % THREADS;
    for (int t = 0; t < THREADS; t++) {
        int index =
            t == odd_one ? rand() % 2 * (SPAN - REACH) : start + t % 16 * step + t / 16 * upper;
        pattern.index[t] = pattern.active >> t & 1 ? index : WILD + t;
        for (int earlier = 0; earlier < t; earlier++)
            pattern.may_store &= pattern.index[earlier] != pattern.index[t];
    }
    return pattern;
}

template <class T> static void expect_for(const Pattern &pattern, const T *in, T *own)
{
    memcpy(own, in, SPAN * sizeof(T));
    for (int t = 0; t < THREADS; t++) {
        bool active = pattern.active >> t & 1;
        for (int k = 0; k < 2 * REACH; k++)
            own[SPAN + k * THREADS + t] = in[active ? pattern.index[t] + k % REACH : 0];
        if (active && pattern.may_store)
            own[pattern.index[t]] = in[pattern.index[t] + REACH - 1];
    }
}

template <class T> static int count_wrong(const char *name)
{
    enum { EACH = SPAN + 2 * REACH * THREADS };
    static Pattern patterns[PATTERNS];
    static T in[SPAN], out[PATTERNS][EACH], expected[EACH];
    for (size_t i = 0; i < sizeof in; i++)
        ((unsigned char *)in)[i] = rand() % 251;
    for (Pattern &pattern : patterns)
        pattern = random_pattern();
    Pattern *device_patterns;
    T *device_in, *device_out;
    cudaMalloc(&device_patterns, sizeof patterns);
    cudaMalloc(&device_in, sizeof in);
    cudaMalloc(&device_out, sizeof out);
    cudaMemcpy(device_patterns, patterns, sizeof patterns, cudaMemcpyHostToDevice);
    cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
    shuffle_about<<<PATTERNS, THREADS>>>(device_patterns, device_in, device_out);
    cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost);
    int wrong = 0;
    for (int p = 0; p < PATTERNS; p++) {
        expect_for(patterns[p], in, expected);
        wrong += memcmp(expected, out[p], sizeof expected) != 0;
    }
    printf("%s: %d wrong\n", name, wrong);
    return wrong;
}

int main(void)
{
    srand(1);
#define WRONG(T) count_wrong<T>(#T)
    int wrong = WRONG(signed char) + WRONG(short) + WRONG(int) + WRONG(long long) + WRONG(uchar4) +
                WRONG(short2) + WRONG(int2) + WRONG(int4) + WRONG(longlong2);
    return wrong != 0;
}
