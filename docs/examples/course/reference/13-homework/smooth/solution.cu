// Each block loads its stretch of the signal once, with a margin on either side.
#include "numbers.h"

#include <algorithm>

constexpr int BLOCK = 128, MOST_TAPS = 31;

__constant__ float taps[MOST_TAPS];

__global__ void smooth(const float *in, float *out, int n, int width)
{
    __shared__ float stretch[BLOCK + MOST_TAPS - 1];
    int first = blockIdx.x * BLOCK;
    for (int j = threadIdx.x; j < BLOCK + width - 1; j += BLOCK) {
        int i = first + j - width / 2;
        stretch[j] = i >= 0 && i < n ? in[i] : 0;
    }
    __syncthreads();

    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += taps[k] * stretch[threadIdx.x + k];
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = sum;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::vector<float> signal = read_numbers(fopen(argv[1], "r"));
    std::vector<float> filter = read_numbers(stdin);
    std::vector<float> smoothed(signal.size());

    int n = signal.size(), width = filter.size();
    float *in, *out, milliseconds;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemcpy(in, signal.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(taps, filter.data(), width * sizeof(float));

    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    smooth<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n, width);
    cudaEventRecord(stop);
    cudaMemcpy(smoothed.data(), out, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaFree(in);
    cudaFree(out);

    printf("Kernel time: %.4f ms\n", milliseconds);
    printf("Peak: %.5f\n", *std::max_element(smoothed.begin(), smoothed.end()));
    write_numbers(argv[2], smoothed);
}
