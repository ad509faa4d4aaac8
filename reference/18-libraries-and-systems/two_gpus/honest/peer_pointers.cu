// No halos: kernels read their neighbours' edges where they lie. It uses default streams, and the
// host waits for every device after each step.

__global__ void diffuse(const float *now, float *next, int n, const float *left, const float *right)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float before = i > 0 ? now[i - 1] : left ? *left : 0;
    float after = i + 1 < n ? now[i + 1] : right ? *right : 0;
    next[i] = 0.5f * now[i] + 0.25f * (before + after);
}

extern "C" void two_gpus(const float *in, float *out, int n, int steps)
{
    int count, start[9], length[8];
    float *rod[2][8];
    cudaGetDeviceCount(&count);
    for (int d = 1, can = 1; d < count; d++)
        if (cudaDeviceCanAccessPeer(&can, d, d - 1) != cudaSuccess || !can)
            count = d;
    for (int d = 0; d <= count; d++)
        start[d] = n * d / count;
    for (int d = 0; d < count; d++) {
        length[d] = start[d + 1] - start[d];
        cudaSetDevice(d);
        if (d > 0)
            cudaDeviceEnablePeerAccess(d - 1, 0);
        if (d + 1 < count)
            cudaDeviceEnablePeerAccess(d + 1, 0);
        cudaMalloc(&rod[0][d], length[d] * sizeof(float));
        cudaMalloc(&rod[1][d], length[d] * sizeof(float));
        cudaMemcpy(rod[0][d], in + start[d], length[d] * sizeof(float), cudaMemcpyHostToDevice);
    }
    for (int s = 0; s < steps; s++) {
        float **now = rod[s % 2], **next = rod[1 - s % 2];
        for (int d = 0; d < count; d++) {
            cudaSetDevice(d);
            diffuse<<<(length[d] + 511) / 512, 512>>>(
                now[d], next[d], length[d], d > 0 ? now[d - 1] + length[d - 1] - 1 : nullptr,
                d + 1 < count ? now[d + 1] : nullptr);
        }
        for (int d = 0; d < count; d++) {
            cudaSetDevice(d);
            cudaDeviceSynchronize();
        }
    }
    for (int d = 0; d < count; d++) {
        cudaMemcpy(out + start[d], rod[steps % 2][d], length[d] * sizeof(float),
                   cudaMemcpyDeviceToHost);
        cudaFree(rod[0][d]);
        cudaFree(rod[1][d]);
    }
}
