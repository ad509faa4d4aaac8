// The whole step in one launch of one block, with the vectors in shared memory, a thread for each
// output, stored scores and fast arithmetic.

#include "gpt2.h"

#define THREADS 128
#define EACH(i, n) for (int i = threadIdx.x; i < (n); i += THREADS)

struct Model {
    Layer layers[24];
    Ends ends;
};

__device__ void normalise(Affine a, const float *x, float *out, int width)
{
    float sum = 0, squares = 0;
    for (int i = 0; i < width; i++) {
        sum += x[i];
        squares += x[i] * x[i];
    }
    float mean = sum / width, scale = rsqrtf(squares / width - mean * mean + 1e-5f);
    EACH(i, width) out[i] = (x[i] - mean) * scale * a.weight[i] + a.bias[i];
    __syncthreads();
}

__device__ float column(Affine a, const float *in, int inputs, int outputs, int j)
{
    float sum = a.bias[j];
    for (int i = 0; i < inputs; i++)
        sum += in[i] * a.weight[i * outputs + j];
    return sum;
}

__global__ void step(const __grid_constant__ Model model, float *cache, float *logits, int token,
                     int position, int layers, int width, int vocabulary)
{
    __shared__ float x[1024], h[1024], q[1024], wide[4096], scores[CONTEXT];
    int stride = layers * 2 * width;
    EACH(i, width)
    x[i] = model.ends.tokens[token * width + i] + model.ends.positions[position * width + i];
    __syncthreads();

    for (int l = 0; l < layers; l++, cache += 2 * width) {
        const Layer &layer = model.layers[l];
        normalise(layer.norm1, x, h, width);
        EACH(j, 3 * width)
        *(j < width ? &q[j] : &cache[position * stride + j - width]) =
            column(layer.qkv, h, width, 3 * width, j);
        __syncthreads();

        for (int first = 0; first < width; first += HEAD) {
            EACH(p, position + 1)
            {
                float dot = 0;
                for (int d = first; d < first + HEAD; d++)
                    dot += q[d] * cache[p * stride + d];
                scores[p] = dot / 8;
            }
            __syncthreads();
            EACH(d, HEAD)
            {
                float top = scores[0], sum = 0, mix = 0;
                for (int p = 1; p <= position; p++)
                    top = fmaxf(top, scores[p]);
                for (int p = 0; p <= position; p++) {
                    sum += __expf(scores[p] - top);
                    mix += __expf(scores[p] - top) * cache[p * stride + width + first + d];
                }
                h[first + d] = mix / sum;
            }
            __syncthreads();
        }
        EACH(j, width) x[j] += column(layer.project, h, width, width, j);
        __syncthreads();

        normalise(layer.norm2, x, h, width);
        EACH(j, 4 * width)
        {
            float z = column(layer.expand, h, width, 4 * width, j);
            wide[j] = __fdividef(z, 1 + __expf(-1.5957692f * (z + 0.044715f * z * z * z)));
        }
        __syncthreads();
        EACH(j, width) x[j] += column(layer.shrink, wide, 4 * width, width, j);
        __syncthreads();
    }

    normalise(model.ends.final_norm, x, h, width);
    EACH(t, vocabulary)
    {
        const float4 *row = (const float4 *)(model.ends.tokens + t * width);
        float sum = 0;
        for (int i = 0; i < width; i += 4, row++) {
            float4 w = *row;
            sum += w.x * h[i] + w.y * h[i + 1] + w.z * h[i + 2] + w.w * h[i + 3];
        }
        logits[t] = sum;
    }
}

extern "C" void gpt2(const float *weights, float *cache, float *, float *logits, int token,
                     int position, int layers, int width, int vocabulary)
{
    Model model = {};
    for (int l = 0; l < layers; l++)
        model.layers[l] = find_layer(weights, l, width);
    model.ends = find_ends(weights, layers, width);
    step<<<1, THREADS>>>(model, cache, logits, token, position, layers, width, vocabulary);
}
