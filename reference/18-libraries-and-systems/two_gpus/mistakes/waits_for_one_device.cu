// cudaDeviceSynchronize waits only for the current device, so the others may still be copying.
// expect: stream-order: the function returns
#include <utility>
#include <vector>

// The cells are 1 to length. Cells 0 and length + 1 are only read.
__global__ void diffuse(const float *now, float *next, int length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    if (i <= length)
        next[i] = 0.25f * now[i - 1] + 0.5f * now[i] + 0.25f * now[i + 1];
}

struct Slab {
    int device, start, length;
    float *now, *next;
    cudaStream_t stream;
    cudaEvent_t done; // `now` is complete
};

static Slab upload(int device, const float *in, int start, int length)
{
    Slab slab = {device, start, length};
    size_t bytes = (length + 2) * sizeof(float);
    cudaSetDevice(device);
    cudaMalloc(&slab.now, bytes);
    cudaMalloc(&slab.next, bytes);
    cudaStreamCreate(&slab.stream);
    cudaEventCreateWithFlags(&slab.done, cudaEventDisableTiming);

    cudaMemsetAsync(slab.now, 0, bytes, slab.stream);
    cudaMemsetAsync(slab.next, 0, bytes, slab.stream);
    cudaMemcpyAsync(slab.now + 1, in + start, length * sizeof(float), cudaMemcpyHostToDevice,
                    slab.stream);
    cudaEventRecord(slab.done, slab.stream);
    return slab;
}

static void fetch(const Slab &slab, int halo, const Slab &neighbour, int edge)
{
    cudaStreamWaitEvent(slab.stream, neighbour.done);
    cudaMemcpyPeerAsync(slab.now + halo, slab.device, neighbour.now + edge, neighbour.device,
                        sizeof(float), slab.stream);
}

static void advance(Slab &slab)
{
    cudaSetDevice(slab.device);
    diffuse<<<(slab.length + 255) / 256, 256, 0, slab.stream>>>(slab.now, slab.next, slab.length);
    cudaEventRecord(slab.done, slab.stream);
    std::swap(slab.now, slab.next);
}

extern "C" void two_gpus(const float *in, float *out, int n, int steps)
{
    int count;
    cudaGetDeviceCount(&count);
    std::vector<Slab> slabs;
    for (int d = 0; d < count; d++) {
        int start = n * d / count, end = n * (d + 1) / count;
        slabs.push_back(upload(d, in, start, end - start));
    }

    for (int step = 0; step < steps; step++) {
        for (int d = 1; d < count; d++) {
            const Slab &left = slabs[d - 1], &right = slabs[d];
            fetch(left, left.length + 1, right, 1);
            fetch(right, 0, left, left.length);
        }
        for (Slab &slab : slabs)
            advance(slab);
    }

    for (const Slab &slab : slabs)
        cudaMemcpyAsync(out + slab.start, slab.now + 1, slab.length * sizeof(float),
                        cudaMemcpyDeviceToHost, slab.stream);
    cudaDeviceSynchronize();
}
