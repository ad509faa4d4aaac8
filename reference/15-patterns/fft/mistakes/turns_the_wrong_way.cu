// With the angle's sign lost, this is the inverse transform.
// expect: wrong-value

enum { MAX_THREADS = 256 };
constexpr float PI = 3.14159265f;

__device__ float2 multiply(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ void stage(const float2 *from, float2 *to, int n, int len)
{
    float step = PI / len;
    for (int j = threadIdx.x; j < n / 2; j += blockDim.x) {
        int k = j & (len - 1);
        float2 twiddle;
        __sincosf(step * k, &twiddle.y, &twiddle.x);
        float2 even = from[j], odd = multiply(from[j + n / 2], twiddle);
        to[2 * j - k] = make_float2(even.x + odd.x, even.y + odd.y);
        to[2 * j - k + len] = make_float2(even.x - odd.x, even.y - odd.y);
    }
}

__global__ void transform(const float2 *in, float2 *out, int n)
{
    extern __shared__ float2 arrays[];
    float2 *from = arrays, *to = arrays + n;
    size_t start = (size_t)blockIdx.x * n;

    for (int j = threadIdx.x; j < n; j += blockDim.x)
        from[j] = in[start + j];
    __syncthreads();

    for (int len = 1; len < n; len *= 2) {
        stage(from, to, n, len);
        __syncthreads();
        float2 *written = to;
        to = from;
        from = written;
    }

    for (int j = threadIdx.x; j < n; j += blockDim.x)
        out[start + j] = from[j];
}

extern "C" void fft(const float2 *in, float2 *out, int n, int batch)
{
    transform<<<batch, min(n / 2, MAX_THREADS), 2 * n * sizeof(float2)>>>(in, out, n);
}
