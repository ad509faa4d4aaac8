// The host refills, and saves to a file, one half of a pinned buffer while the other is in flight.
// The halves share a page.
#include "../check.h"

enum { CHUNK = 3000, ROUNDS = 4 };

__global__ void square(int *data)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < CHUNK)
        data[i] *= data[i];
}

int main()
{
    int *host, *device;
    cudaStream_t streams[2];
    FILE *file = tmpfile();
    size_t bytes = CHUNK * sizeof(int);
    CHECK(cudaMallocHost(&host, 2 * bytes));
    CHECK(cudaMalloc(&device, 2 * bytes));
    for (int i = 0; i < 2; i++)
        CHECK(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));

    for (int round = 0; round < ROUNDS + 2; round++) {
        int half = round % 2, *h = host + half * CHUNK, *d = device + half * CHUNK;
        while (cudaStreamQuery(streams[half]) == cudaErrorNotReady) {
        }
        if (round >= 2)
            CHECK(fwrite(h, bytes, 1, file) != 1);
        if (round >= ROUNDS)
            continue;
        for (int i = 0; i < CHUNK; i++)
            h[i] = round + i;
        CHECK(cudaMemcpyAsync(d, h, bytes, cudaMemcpyHostToDevice, streams[half]));
        square<<<(CHUNK + 255) / 256, 256, 0, streams[half]>>>(d);
        CHECK(cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, streams[half]));
    }

    rewind(file);
    long long sum = 0;
    for (int value; fread(&value, sizeof value, 1, file) == 1;)
        sum += value;
    printf("%lld\n", sum);
    return 0;
}
