// Structs with padding, a half-used shared tile and a half-written buffer are all copied about.
#include "../check.h"

struct Particle {
    char tag;
    double mass;
    short cell;
};

__global__ void make(Particle *out, int n)
{
    __shared__ Particle tile[64];
    int t = threadIdx.x;
    if (t < n) {
        tile[t].tag = 'a' + t;
        tile[t].mass = 0.5 * t;
        tile[t].cell = -t;
    }
    __syncthreads();
    Particle neighbour = tile[t ^ 1];
    if (t < n)
        out[t] = neighbour;
}

int main()
{
    Particle h[64], *first, *second;
    CHECK(cudaMalloc(&first, sizeof h));
    CHECK(cudaMalloc(&second, sizeof h));
    make<<<1, 64>>>(first, 20);
    CHECK(cudaMemcpy(second, first, sizeof h, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy(h, second, sizeof h, cudaMemcpyDeviceToHost));
    printf("%c %g %d\n", h[18].tag, h[18].mass, h[18].cell);
    return 0;
}
