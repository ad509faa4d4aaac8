// Each block takes tiles of eight rows, and every access has a guard of its own.

constexpr int WIDTH = 256, ROWS = 8;

__global__ void tiles(const float *__restrict__ in, float *__restrict__ out, int n)
{
    for (int tile = blockIdx.x * WIDTH * ROWS; tile < n; tile += gridDim.x * WIDTH * ROWS) {
        float held[ROWS];
        for (int row = 0; row < ROWS; row++) {
            int at = tile + row * WIDTH + threadIdx.x;
            held[row] = at < n ? in[at] : 0;
        }
        for (int row = 0; row < ROWS; row++) {
            int at = tile + row * WIDTH + threadIdx.x;
            if (at < n)
                out[at] = held[row] < 0 ? 0 : held[row];
        }
    }
}

extern "C" void latency_hiding(const float *in, float *out, int n)
{
    tiles<<<128, WIDTH>>>(in, out, n);
}
