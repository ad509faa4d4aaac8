// Right, but every stage passes through global memory.
// expect: technique: bytes stored

enum { MAX_THREADS = 256 };
constexpr float PI = 3.14159265f;

__device__ float2 multiply(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ void stage(const float2 *from, float2 *to, int n, int len)
{
    float step = -PI / len;
    for (int j = threadIdx.x; j < n / 2; j += blockDim.x) {
        int k = j & (len - 1);
        float2 twiddle;
        __sincosf(step * k, &twiddle.y, &twiddle.x);
        float2 even = from[j], odd = multiply(from[j + n / 2], twiddle);
        to[2 * j - k] = make_float2(even.x + odd.x, even.y + odd.y);
        to[2 * j - k + len] = make_float2(even.x - odd.x, even.y - odd.y);
    }
}

__global__ void one_stage(const float2 *from, float2 *to, int n, int len)
{
    stage(from + (size_t)blockIdx.x * n, to + (size_t)blockIdx.x * n, n, len);
}

extern "C" void fft(const float2 *in, float2 *out, int n, int batch)
{
    size_t bytes = (size_t)batch * n * sizeof(float2);
    float2 *spare;
    cudaMalloc(&spare, bytes);
    for (int len = 1; len < n; len *= 2) {
        one_stage<<<batch, MAX_THREADS>>>(len == 1 ? in : spare, out, n, len);
        cudaMemcpy(spare, out, bytes, cudaMemcpyDeviceToDevice);
    }
    cudaFree(spare);
}
