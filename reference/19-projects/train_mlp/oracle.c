#include <math.h>
#include <stdlib.h>

typedef struct {
    float *weights, *biases;
    int inputs, outputs;
} Dense;

static void forward(Dense layer, const double *in, double *out)
{
    for (int j = 0; j < layer.outputs; j++) {
        out[j] = layer.biases[j];
        for (int i = 0; i < layer.inputs; i++)
            out[j] += in[i] * layer.weights[i * layer.outputs + j];
    }
}

/* One example's share of the slopes: those of the weights, then those of the biases. */
static void add_slopes(Dense layer, const double *in, const double *d_out, double *slopes)
{
    for (int i = 0; i <= layer.inputs; i++)
        for (int j = 0; j < layer.outputs; j++)
            slopes[i * layer.outputs + j] += (i < layer.inputs ? in[i] : 1) * d_out[j];
}

static void descend(Dense layer, const double *slopes, double rate)
{
    int count = layer.inputs * layer.outputs;
    for (int i = 0; i < count; i++)
        layer.weights[i] -= (float)(rate * slopes[i]);
    for (int j = 0; j < layer.outputs; j++)
        layer.biases[j] -= (float)(rate * slopes[count + j]);
}

/* Returns the loss. */
static double train_step(const float *x, const int *labels, Dense first, Dense second, int batch,
                         double rate)
{
    enum { WIDEST = 2000 };
    int hidden = first.outputs, classes = second.outputs;
    double *slopes1 = calloc((first.inputs + 1L) * hidden, sizeof(double));
    double *slopes2 = calloc((hidden + 1L) * classes, sizeof(double));
    double in[WIDEST] = {0}, h[WIDEST] = {0}, z[WIDEST] = {0}, da[WIDEST] = {0}, loss = 0;

    for (int r = 0; r < batch; r++) {
        for (int i = 0; i < first.inputs; i++)
            in[i] = x[r * first.inputs + i];
        forward(first, in, h);
        for (int j = 0; j < hidden; j++)
            h[j] = tanh(h[j]);
        forward(second, h, z);

        double sum = 0;
        for (int c = 0; c < classes; c++)
            sum += exp(z[c]);
        loss += (log(sum) - z[labels[r]]) / batch;
        for (int c = 0; c < classes; c++)
            z[c] = (exp(z[c]) / sum - (c == labels[r])) / batch;
        for (int j = 0; j < hidden; j++) {
            da[j] = 0;
            for (int c = 0; c < classes; c++)
                da[j] += z[c] * second.weights[j * classes + c] * (1 - h[j] * h[j]);
        }
        add_slopes(second, h, z, slopes2);
        add_slopes(first, in, da, slopes1);
    }
    descend(first, slopes1, rate);
    descend(second, slopes2, rate);
    free(slopes1);
    free(slopes2);
    return loss;
}
