// Trains your network on three spiral arms, and draws the class that it gives each point.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern "C" void train_mlp(const float *x, const int *labels, float *w1, float *b1, float *w2,
                          float *b2, float *losses, int n, int inputs, int hidden, int classes,
                          int batch, int steps, float rate);

enum { N = 192, INPUTS = 2, HIDDEN = 32, CLASSES = 3, BATCH = 64, STEPS = 1500 };

struct Everything {
    float x[N][INPUTS];
    int labels[N];
    alignas(256) float w1[INPUTS][HIDDEN];
    alignas(256) float b1[HIDDEN];
    alignas(256) float w2[HIDDEN][CLASSES];
    alignas(256) float b2[CLASSES];
    alignas(256) float losses[STEPS];
};

static float random_within(float reach)
{
    return reach * (2.0f * rand() / RAND_MAX - 1);
}

static int classify(const Everything &net, float x, float y)
{
    float z[CLASSES];
    int best = 0;
    for (int c = 0; c < CLASSES; c++) {
        z[c] = net.b2[c];
        for (int h = 0; h < HIDDEN; h++)
            z[c] += tanhf(x * net.w1[0][h] + y * net.w1[1][h] + net.b1[h]) * net.w2[h][c];
        best = z[c] > z[best] ? c : best;
    }
    return best;
}

int main()
{
    static Everything net;
    for (int i = 0; i < N; i++) {
        net.labels[i] = i % CLASSES;
        float radius = 0.55f + random_within(0.45f);
        float angle = 5 * radius + 2 * M_PI * net.labels[i] / CLASSES + random_within(0.3f);
        net.x[i][0] = radius * cosf(angle);
        net.x[i][1] = radius * sinf(angle);
    }
    for (int h = 0; h < HIDDEN; h++) {
        net.b1[h] = random_within(1);
        for (int i = 0; i < INPUTS; i++)
            net.w1[i][h] = random_within(2);
    }

    Everything *on_gpu;
    cudaMalloc(&on_gpu, sizeof net);
    cudaMemcpy(on_gpu, &net, sizeof net, cudaMemcpyHostToDevice);
    train_mlp(on_gpu->x[0], on_gpu->labels, on_gpu->w1[0], on_gpu->b1, on_gpu->w2[0], on_gpu->b2,
              on_gpu->losses, N, INPUTS, HIDDEN, CLASSES, BATCH, STEPS, 0.5f);
    cudaError_t error = cudaMemcpy(&net, on_gpu, sizeof net, cudaMemcpyDeviceToHost);
    cudaFree(on_gpu);
    if (error != cudaSuccess) {
        fprintf(stderr, "spirals: %s\n", cudaGetErrorString(error));
        return 1;
    }

    for (int step = 1; step <= STEPS; step *= 4)
        printf("step %4d: loss %.3f\n", step, net.losses[step - 1]);
    for (int row = 10; row >= -10; row--) {
        for (int column = -22; column <= 22; column++) {
            float x = column / 22.0f, y = row / 10.0f;
            putchar(x * x + y * y > 1 ? ' ' : ".o#"[classify(net, x, y)]);
        }
        putchar('\n');
    }
    int right = 0;
    for (int i = 0; i < N; i++)
        right += classify(net, net.x[i][0], net.x[i][1]) == net.labels[i];
    printf("%d of %d examples are classed rightly\n", right, N);
    return 0;
}
