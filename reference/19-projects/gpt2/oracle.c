#include "gpt2.h"

#include <math.h>

enum { MAX_WIDTH = 1024 };

static void norm(Affine affine, const double *x, double *out, int width)
{
    double mean = 0, variance = 0;
    for (int i = 0; i < width; i++)
        mean += x[i] / width;
    for (int i = 0; i < width; i++)
        variance += (x[i] - mean) * (x[i] - mean) / width;
    for (int i = 0; i < width; i++)
        out[i] = (x[i] - mean) / sqrt(variance + 1e-5) * affine.weight[i] + affine.bias[i];
}

static void add_linear(Affine affine, const double *in, double *out, int inputs, int outputs)
{
    for (int j = 0; j < outputs; j++)
        out[j] += affine.bias[j];
    for (int i = 0; i < inputs; i++)
        for (int j = 0; j < outputs; j++)
            out[j] += in[i] * affine.weight[i * outputs + j];
}

static void attend(const double *q, const float *keys, const float *values, size_t stride,
                   double *out, int count)
{
    double scores[CONTEXT] = {0}, largest = -HUGE_VAL, sum = 0;
    for (int p = 0; p < count; p++) {
        for (int d = 0; d < HEAD; d++)
            scores[p] += q[d] * keys[p * stride + d] / sqrt(HEAD);
        largest = fmax(largest, scores[p]);
    }
    for (int p = 0; p < count; p++)
        sum += scores[p] = exp(scores[p] - largest);
    for (int p = 0; p < count; p++)
        for (int d = 0; d < HEAD; d++)
            out[d] += scores[p] / sum * values[p * stride + d];
}

static void gpt2(const float *weights, float *cache, float *logits, int token, int position,
                 int layers, int width, int vocabulary)
{
    Ends ends = find_ends(weights, layers, width);
    size_t stride = (size_t)layers * 2 * width;
    double x[MAX_WIDTH] = {0}, normed[MAX_WIDTH] = {0};
    for (int i = 0; i < width; i++)
        x[i] = (double)ends.tokens[token * width + i] + ends.positions[position * width + i];

    for (int l = 0; l < layers; l++) {
        Layer layer = find_layer(weights, l, width);
        double qkv[3 * MAX_WIDTH] = {0}, mix[MAX_WIDTH] = {0}, wide[4 * MAX_WIDTH] = {0};
        float *keys = cache + (size_t)l * 2 * width;

        norm(layer.norm1, x, normed, width);
        add_linear(layer.qkv, normed, qkv, width, 3 * width);
        for (int i = 0; i < 2 * width; i++)
            keys[position * stride + i] = (float)qkv[width + i];
        for (int i = 0; i < width; i += HEAD)
            attend(qkv + i, keys + i, keys + width + i, stride, mix + i, position + 1);
        add_linear(layer.project, mix, x, width, width);

        norm(layer.norm2, x, normed, width);
        add_linear(layer.expand, normed, wide, width, 4 * width);
        for (int i = 0; i < 4 * width; i++)
            wide[i] *= (1 + tanh(0.7978846 * (wide[i] + 0.044715 * pow(wide[i], 3)))) / 2;
        add_linear(layer.shrink, wide, x, 4 * width, width);
    }

    norm(ends.final_norm, x, normed, width);
    for (int t = 0; t < vocabulary; t++) {
        double sum = 0;
        for (int i = 0; i < width; i++)
            sum += ends.tokens[t * width + i] * normed[i];
        logits[t] = (float)sum;
    }
}
