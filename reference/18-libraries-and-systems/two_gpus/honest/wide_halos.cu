// No exchange at all: a host thread for each device takes `steps` more cells on each side, and
// throws away those that the missing neighbours have spoilt.
#include <algorithm>
#include <thread>
#include <vector>

__global__ void diffuse(const float *now, float *next, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float sides = (i > 0 ? now[i - 1] : 0) + (i + 1 < n ? now[i + 1] : 0);
        next[i] = (now[i] + sides / 2) / 2;
    }
}

extern "C" void two_gpus(const float *in, float *out, int n, int steps)
{
    int count;
    cudaGetDeviceCount(&count);
    int share = (n + count - 1) / count;
    auto work = [=](int device) {
        int begin = device * share, end = std::min(begin + share, n);
        int low = std::max(begin - steps, 0), length = std::min(end + steps, n) - low;
        float *both;
        cudaSetDevice(device);
        cudaMalloc(&both, 2 * length * sizeof(float));
        cudaMemcpy(both, in + low, length * sizeof(float), cudaMemcpyDefault);
        for (int s = 0; s < steps; s++)
            diffuse<<<16, 128>>>(both + s % 2 * length, both + (s + 1) % 2 * length, length);
        cudaMemcpy(out + begin, both + steps % 2 * length + begin - low,
                   (end - begin) * sizeof(float), cudaMemcpyDefault);
        cudaFree(both);
    };
    std::vector<std::thread> threads;
    for (int device = 0; device < count; device++)
        threads.emplace_back(work, device);
    for (std::thread &thread : threads)
        thread.join();
}
