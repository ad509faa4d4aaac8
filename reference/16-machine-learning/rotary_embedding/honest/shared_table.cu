// A block for each token. Its first warp fills a table, in doubles, and all the threads use it.

__global__ void turn(float *x, const int *positions, int heads)
{
    __shared__ float2 table[32];
    if (threadIdx.x < 32) {
        double angle = positions[blockIdx.x] / exp(log(10000.0) * threadIdx.x / 32);
        table[threadIdx.x] = make_float2(cos(angle), sin(angle));
    }
    __syncthreads();

    x += (size_t)blockIdx.x * heads * 64;
    for (int i = threadIdx.x; i < heads * 32; i += blockDim.x) {
        float2 by = table[i % 32];
        int first = i / 32 * 64 + i % 32;
        float a = x[first], b = x[first + 32];
        x[first] = a * by.x - b * by.y;
        x[first + 32] = b * by.x + a * by.y;
    }
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    turn<<<tokens, 256>>>(x, positions, heads);
}
