// Cooley and Tukey's, in place after a bit reversal, with a table of twiddles in global memory.

__device__ float2 twiddles[1024];

__global__ void tabulate(int n)
{
    double s, c;
    sincospi(-2.0 * threadIdx.x / n, &s, &c);
    twiddles[threadIdx.x] = make_float2(c, s);
}

__global__ void in_place(const float2 *in, float2 *out, int n)
{
    __shared__ float re[2048], im[2048];
    int t = threadIdx.x;
    in += (size_t)blockIdx.x * n;
    out += (size_t)blockIdx.x * n;
    for (int i = t; i < n; i += n / 2) {
        unsigned place = __brev(i) >> (__clz(n) + 1);
        re[place] = in[i].x;
        im[place] = in[i].y;
    }
    for (int half = 1; half < n; half *= 2) {
        __syncthreads();
        int a = t / half * 2 * half + t % half, b = a + half;
        float2 w = twiddles[t % half * (n / 2 / half)];
        float x = re[b] * w.x - im[b] * w.y, y = re[b] * w.y + im[b] * w.x;
        re[b] = re[a] - x;
        im[b] = im[a] - y;
        re[a] += x;
        im[a] += y;
    }
    __syncthreads();
    for (int i = t; i < n; i += n / 2)
        out[i] = make_float2(re[i], im[i]);
}

extern "C" void fft(const float2 *in, float2 *out, int n, int batch)
{
    tabulate<<<1, n / 2>>>(n);
    in_place<<<batch, n / 2>>>(in, out, n);
}
