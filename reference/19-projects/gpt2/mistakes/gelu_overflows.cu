// tanh is made from an exponential, which is infinite for a large argument.
// expect: wrong-value: nan

#include "gpt2.h"

#define WARP 32
#define SLICES 8 // warps in a block

enum Ending { STORE, GELU, ADD };

// Every lane gets the sum.
__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

__global__ void embed(const float *token_row, const float *position_row, float *x)
{
    x[threadIdx.x] = token_row[threadIdx.x] + position_row[threadIdx.x];
}

// One warp.
__global__ void layer_norm(Affine affine, const float *x, float *out, int width)
{
    float sum = 0.0f, squares = 0.0f;
    for (int i = threadIdx.x; i < width; i += WARP)
        sum += x[i];
    float mean = warp_sum(sum) / width;
    for (int i = threadIdx.x; i < width; i += WARP)
        squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(warp_sum(squares) / width + 1e-5f);
    for (int i = threadIdx.x; i < width; i += WARP)
        out[i] = (x[i] - mean) * scale * affine.weight[i] + affine.bias[i];
}

__device__ float gelu(float z)
{
    float e = expf(2 * 0.7978846f * (z + 0.044715f * z * z * z));
    return z / 2 * (1 + (e - 1) / (e + 1));
}

// A block makes 32 outputs. Its warps share the inputs out, since a thread for each output would
// leave most of a GPU idle.
__global__ void linear(Affine affine, const float *in, float *out, int inputs, int outputs,
                       Ending ending)
{
    __shared__ float sums[SLICES][WARP];
    int j = blockIdx.x * WARP + threadIdx.x;

    float sum = 0.0f;
    for (int i = threadIdx.y; i < inputs; i += SLICES)
        sum += in[i] * affine.weight[i * outputs + j];
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();

    if (threadIdx.y == 0) {
        float z = affine.bias[j];
        for (int slice = 0; slice < SLICES; slice++)
            z += sums[slice][threadIdx.x];
        out[j] = ending == GELU ? gelu(z) : ending == ADD ? out[j] + z : z;
    }
}

// A warp for each head, with a running softmax. Positions lie `stride` floats apart in the cache.
__global__ void attend(const float *q, const float *keys, const float *values, size_t stride,
                       float *out, int count)
{
    int low = blockIdx.x * HEAD + threadIdx.x, high = low + WARP;
    float largest = -INFINITY, sum = 0.0f, mix_low = 0.0f, mix_high = 0.0f;
    for (int p = 0; p < count; p++, keys += stride, values += stride) {
        float score = warp_sum(q[low] * keys[low] + q[high] * keys[high]) / sqrtf(HEAD);
        float new_largest = fmaxf(largest, score);
        float shrink = expf(largest - new_largest), weight = expf(score - new_largest);
        largest = new_largest;
        sum = sum * shrink + weight;
        mix_low = mix_low * shrink + weight * values[low];
        mix_high = mix_high * shrink + weight * values[high];
    }
    out[low] = mix_low / sum;
    out[high] = mix_high / sum;
}

// A warp for each token.
__global__ void score_tokens(const float *tokens, const float *in, float *logits, int width,
                             int vocabulary)
{
    int t = blockIdx.x * SLICES + threadIdx.y;
    if (t >= vocabulary)
        return;
    float sum = 0.0f;
    for (int i = threadIdx.x; i < width; i += WARP)
        sum += tokens[t * width + i] * in[i];
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        logits[t] = sum;
}

static void apply(Affine affine, const float *in, float *out, int inputs, int outputs,
                  Ending ending)
{
    linear<<<outputs / WARP, dim3(WARP, SLICES)>>>(affine, in, out, inputs, outputs, ending);
}

extern "C" void gpt2(const float *weights, float *cache, float *scratch, float *logits, int token,
                     int position, int layers, int width, int vocabulary)
{
    float *x = scratch, *normed = x + width, *qkv = normed + width;
    float *mix = qkv + 3 * width, *wide = mix + width;
    size_t stride = (size_t)layers * 2 * width;
    Ends ends = find_ends(weights, layers, width);

    embed<<<1, width>>>(ends.tokens + token * width, ends.positions + position * width, x);
    for (int l = 0; l < layers; l++) {
        Layer layer = find_layer(weights, l, width);
        float *keys = cache + l * 2 * width;

        layer_norm<<<1, WARP>>>(layer.norm1, x, normed, width);
        apply(layer.qkv, normed, qkv, width, 3 * width, STORE);
        cudaMemcpyAsync(keys + position * stride, qkv + width, 2 * width * sizeof(float),
                        cudaMemcpyDeviceToDevice);
        attend<<<width / HEAD, WARP>>>(qkv, keys, keys + width, stride, mix, position + 1);
        apply(layer.project, mix, x, width, width, ADD);

        layer_norm<<<1, WARP>>>(layer.norm2, x, normed, width);
        apply(layer.expand, normed, wide, width, 4 * width, GELU);
        apply(layer.shrink, wide, x, 4 * width, width, ADD);
    }
    layer_norm<<<1, WARP>>>(ends.final_norm, x, normed, width);
    score_tokens<<<(vocabulary + SLICES - 1) / SLICES, dim3(WARP, SLICES)>>>(
        ends.tokens, normed, logits, width, vocabulary);
}
