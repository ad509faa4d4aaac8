// expect: invalid-pointer
// The struct is copied to the device, but the array that it points to is not.
#include <stdlib.h>

struct Vector {
    int n;
    float *values;
};

__global__ void clear(Vector *v)
{
    v->values[threadIdx.x] = 0; // <- here
}

int main()
{
    Vector h = {32, (float *)malloc(32 * sizeof(float))}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, &h, sizeof h, cudaMemcpyHostToDevice);
    clear<<<1, 32>>>(d);
    cudaDeviceSynchronize();
    return 0;
}
