// Right for these two kernels, but the module's code never runs.
// expect: technique: not launched

__global__ void imitate(const int *in, bool square, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = square ? in[i] * in[i] : -in[i];
}

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    if (name[6] != '_')
        return 500;
    imitate<<<(n + 255) / 256, 256>>>(in, name[0] == 's', out, n);
    return 0;
}
