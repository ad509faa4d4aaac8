// expect: launch-config
// The count of blocks is rounded down.
__global__ void zero(float *x)
{
    x[threadIdx.x] = 0;
}

int main()
{
    int n = 100;
    float *x;
    cudaMalloc(&x, n * sizeof *x);
    zero<<<n / 256, 256>>>(x); // <- here
    return 0;
}
