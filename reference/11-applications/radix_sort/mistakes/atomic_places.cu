// Places are handed out by atomicAdd, which is not stable.
// expect: wrong-value

#include <utility>

__global__ void count(const unsigned *in, int *h, int n, int sh, unsigned mask)
{
    __shared__ int s[256];
    s[threadIdx.x] = 0;
    __syncthreads();
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n)
        atomicAdd(s + (in[i] >> sh & mask), 1);
    __syncthreads();
    h[threadIdx.x * gridDim.x + blockIdx.x] = s[threadIdx.x];
}

__global__ void scan(int *h, int nb)
{
    __shared__ int s[256];
    int t = 0;
    for (int b = 0; b < nb; b++)
        t += h[threadIdx.x * nb + b];
    s[threadIdx.x] = t;
    __syncthreads();
    t = 0;
    for (int d = 0; d < threadIdx.x; d++)
        t += s[d];
    for (int b = 0; b < nb; b++) {
        int c = h[threadIdx.x * nb + b];
        h[threadIdx.x * nb + b] = t;
        t += c;
    }
}

__global__ void scatter(const unsigned *in, unsigned *out, int *h, int n, int sh, unsigned mask)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n)
        out[atomicAdd(&h[(in[i] >> sh & mask) * gridDim.x + blockIdx.x], 1)] = in[i];
}

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    int nb = (n + 255) / 256, *h;
    unsigned *a, *b;
    cudaMalloc(&h, nb * 1024);
    cudaMalloc(&a, n * 4);
    cudaMalloc(&b, n * 4);
    cudaMemcpy(a, in, n * 4, cudaMemcpyDeviceToDevice);
    for (int sh = 0; sh < bits; sh += 8) {
        unsigned mask = (1u << min(8, bits - sh)) - 1;
        count<<<nb, 256>>>(a, h, n, sh, mask);
        scan<<<1, 256>>>(h, nb);
        scatter<<<nb, 256>>>(a, b, h, n, sh, mask);
        std::swap(a, b);
    }
    cudaMemcpy(out, a, n * 4, cudaMemcpyDeviceToDevice);
    cudaFree(h);
    cudaFree(a);
    cudaFree(b);
}
