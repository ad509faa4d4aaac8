// The Fourier transforms of many signals. The lesson is in README.md.

enum { THREADS = 256, LONGEST = 2048 };

__device__ float2 multiply(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__global__ void transform(const float2 *in, float2 *out, int n)
{
    // TODO: load this block's signal into shared memory, run the stages there, and store it.
}

extern "C" void fft(const float2 *in, float2 *out, int n, int batch)
{
    transform<<<batch, THREADS>>>(in, out, n);
}
