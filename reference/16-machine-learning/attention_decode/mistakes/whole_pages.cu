// It runs on to the end of the last page, whose spare slots hold NaN.
// expect: wrong-value: nan

#define DIM 64
#define PAGE 16
#define WARP 32
#define CHUNK (8 * PAGE)
#define CHUNKS_PER_BLOCK 4

struct Partial {
    float2 mix[WARP];
    float largest, sum;
};

// One lane's share of a softmax so far. The weights in mix and sum are relative to largest.
struct Running {
    float2 mix = {0.0f, 0.0f};
    float largest = -INFINITY, sum = 0.0f;

    __device__ void add(float2 other_mix, float other_largest, float other_sum)
    {
        float new_largest = fmaxf(largest, other_largest);
        float own = expf(largest - new_largest), other = expf(other_largest - new_largest);
        mix = {mix.x * own + other_mix.x * other, mix.y * own + other_mix.y * other};
        sum = sum * own + other_sum * other;
        largest = new_largest;
    }
};

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

__global__ void attend_chunks(const float2 *q, const float2 *keys, const float2 *values,
                              const int *table, const int *lengths, Partial *partials, int width,
                              int chunks)
{
    int sequence = blockIdx.y, chunk = blockIdx.x * CHUNKS_PER_BLOCK + threadIdx.y;
    int lane = threadIdx.x, first = chunk * CHUNK,
        end = min(first + CHUNK, (lengths[sequence] + PAGE - 1) / PAGE * PAGE);
    if (first >= end)
        return;

    float2 query = q[sequence * WARP + lane];
    Running running;
    for (int token = first; token < end; token++) {
        int slot = table[sequence * width + token / PAGE] * PAGE + token % PAGE;
        float2 key = keys[slot * WARP + lane], value = values[slot * WARP + lane];
        float score = warp_sum(query.x * key.x + query.y * key.y) / sqrtf(DIM);
        running.add(value, score, 1.0f);
    }

    Partial *partial = &partials[sequence * chunks + chunk];
    partial->mix[lane] = running.mix;
    if (lane == 0) {
        partial->largest = running.largest;
        partial->sum = running.sum;
    }
}

__global__ void merge_chunks(const Partial *partials, const int *lengths, float2 *out, int chunks)
{
    int sequence = blockIdx.x, lane = threadIdx.x, length = lengths[sequence];
    Running running;
    for (int chunk = 0; chunk * CHUNK < length; chunk++) {
        const Partial *partial = &partials[sequence * chunks + chunk];
        running.add(partial->mix[lane], partial->largest, partial->sum);
    }
    out[sequence * WARP + lane] = {running.mix.x / running.sum, running.mix.y / running.sum};
}

extern "C" void attention_decode(const float *q, const float *keys, const float *values,
                                 const int *table, const int *lengths, float *out, float *workspace,
                                 int sequences, int width)
{
    // The lengths are on the GPU, so the grid is for the longest that the table allows.
    int chunks = (width * PAGE + CHUNK - 1) / CHUNK;
    dim3 grid((chunks + CHUNKS_PER_BLOCK - 1) / CHUNKS_PER_BLOCK, sequences);
    Partial *partials = (Partial *)workspace;
    attend_chunks<<<grid, dim3(WARP, CHUNKS_PER_BLOCK)>>>((const float2 *)q, (const float2 *)keys,
                                                          (const float2 *)values, table, lengths,
                                                          partials, width, chunks);
    merge_chunks<<<sequences, WARP>>>(partials, lengths, (float2 *)out, chunks);
}
