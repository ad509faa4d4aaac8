// Share a structure of pointers between the host and the GPU. The lesson is in README.md.

#include <stdlib.h>
#include <string.h>

enum { WARP = 32 };

struct Track {
    float *samples;
    int length;
    float peak;
};

// A block of one warp for each track.
__global__ void normalise(Track *tracks)
{
    Track *track = &tracks[blockIdx.x];
    float *samples = track->samples, peak = 0.0f;
    int length = track->length;

    for (int i = threadIdx.x; i < length; i += WARP)
        peak = fmaxf(peak, fabsf(samples[i]));
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, distance));
    for (int i = threadIdx.x; i < length; i += WARP)
        samples[i] /= peak;
    if (threadIdx.x == 0)
        track->peak = peak;
}

// In the default stream. It does nothing on a system that cannot prefetch.
void prefetch_to_gpu(const void *memory, size_t bytes)
{
    int device, can_prefetch;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&can_prefetch, cudaDevAttrConcurrentManagedAccess, device);
    if (!can_prefetch)
        return;
#if CUDART_VERSION >= 13000
    cudaMemPrefetchAsync(memory, bytes, cudaMemLocation{cudaMemLocationTypeDevice, device}, 0);
#else
    cudaMemPrefetchAsync(memory, bytes, device);
#endif
}

extern "C" void managed_memory(const float *in, const int *lengths, float *out, float *peaks,
                               int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += lengths[i] * sizeof(float);

    // TODO: a kernel cannot use this memory.
    float *samples = (float *)malloc(bytes);
    Track *tracks = (Track *)malloc(count * sizeof(Track));

    memcpy(samples, in, bytes);
    for (int i = 0, start = 0; i < count; start += lengths[i++])
        tracks[i] = Track{samples + start, lengths[i], 0.0f};

    // TODO: one thing is missing before the launch, and one after it.
    normalise<<<count, WARP>>>(tracks);

    memcpy(out, samples, bytes);
    for (int i = 0; i < count; i++)
        peaks[i] = tracks[i].peak;

    // TODO: free takes only what malloc gave.
    free(tracks);
    free(samples);
}
