// A float cannot hold a large n, so the loop makes one trip too few.
// expect: wrong-value: y[16777216]

__global__ void add_twice(const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x, trips = ceilf((float)n / stride);
    for (int trip = 0; trip < trips; trip++) {
        int i = trip * stride + blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n)
            y[i] += 2.0f * x[i];
    }
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
