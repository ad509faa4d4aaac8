// What the host does with its own memory and with the device's results. Cases are as in cases.h.
#include "cases.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

enum { N = 256, BYTES = N * sizeof(int), LARGE = 1 << 16 };

template <typename T> __global__ void number(T *data)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = i % 100;
}

// Room for `count`, of which the first blocks * threads are written.
template <typename T> static T *partly_written(size_t count, int blocks, int threads)
{
    T *data;
    cudaMalloc(&data, count * sizeof(T));
    number<<<blocks, threads>>>(data);
    return data;
}

static int *written()
{
    return partly_written<int>(N, 1, N);
}

static volatile double sink;

static void pass_time()
{
    for (int i = 0; i < 1000000; i++)
        sink = sink + 1;
}

// ---- Output that nothing wrote ----

CASE(unwritten_int_printed)
{
    int h[N];
    cudaMemcpy(h, partly_written<int>(N, 1, 200), BYTES, cudaMemcpyDefault); // <- uninitialized
    printf("%d\n", h[222]);
}

CASE(unwritten_double_streamed)
{
    static double h[N];
    double *d = partly_written<double>(N, 1, 200);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost); // <- uninitialized
    cudaFree(d);
    std::cout << h[N - 1] << "\n";
}

CASE(unwritten_scalar_compared)
{
    float result, *d;
    cudaMalloc(&d, sizeof result);
    cudaMemcpy(&result, d, sizeof result, cudaMemcpyDeviceToHost); // <- uninitialized
    sink = result > 0;
}

CASE(unwritten_pixels_added)
{
    unsigned char h[N], *d = partly_written<unsigned char>(N, 1, 128);
    cudaMemcpy(h, d, N, cudaMemcpyDeviceToHost); // <- uninitialized
    for (unsigned char pixel : h)
        sink = sink + pixel;
}

CASE(unwritten_used_from_a_copy)
{
    std::vector<int> h(N);
    int *d = partly_written<int>(N, 1, 9);
    cudaMemcpy(h.data(), d, BYTES, cudaMemcpyDefault); // <- uninitialized
    std::vector<int> other = h;
    sink = *std::max_element(other.begin(), other.end());
}

CASE(unwritten_tail_checked_much_later)
{
    std::vector<float> h(LARGE + 50);
    float *d = partly_written<float>(h.size(), h.size() / N, N);
    cudaMemcpy(h.data(), d, h.size() * sizeof(float), cudaMemcpyDeviceToHost); // <- uninitialized
    pass_time();
    const float *values = h.data();
    for (size_t i = 0; i < LARGE + 50; i++)
        sink = values[i] == i % 100;
}

CASE(unwritten_pinned_used_by_another_thread)
{
    int *h, *d = partly_written<int>(LARGE, 4, N);
    cudaMallocHost(&h, LARGE * sizeof(int));
    cudaMemcpyAsync(h, d, LARGE * sizeof(int), cudaMemcpyDeviceToHost); // <- uninitialized
    cudaDeviceSynchronize();
    std::thread([h] { sink = h[LARGE / 2] * 3; }).join();
}

CASE(spare_room_only_moved_about)
{
    int h[N], by_loop[N], by_call[N], sum = 0;
    cudaMemcpy(h, partly_written<int>(N, 1, 200), BYTES, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) {
        int value = by_loop[i] = h[i];
        sum += i < 200 ? value : 0;
    }
    memcpy(by_call, by_loop, BYTES);
    std::swap(by_call[201], by_call[202]);
    printf("%d %d %s\n", sum, by_call[199], std::to_string(by_call[7]).c_str());
}

CASE(spare_bytes_only_moved_about)
{
    unsigned char h[N], other[N];
    cudaMemcpy(h, partly_written<unsigned char>(N, 1, 16), N, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++)
        other[i] = h[i];
    sink = other[3];
}

CASE(spare_room_saved_reused_and_freed)
{
    size_t bytes = LARGE * sizeof(int);
    int *h = (int *)malloc(bytes), *d = partly_written<int>(LARGE, 1, 2);
    FILE *file = tmpfile();
    cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost);
    bool is_saved = pwrite(fileno(file), h, bytes, 0) == (ssize_t)bytes;
    cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost);
    is_saved &= fwrite(h, 1, bytes, file) == bytes && system("true") == 0;
    std::fill(h, h + LARGE, 1);
    sink = h[LARGE - 1] + 1;
    free(h);
    h = (int *)malloc(BYTES);
    cudaMemcpy(h, d, BYTES, cudaMemcpyDeviceToHost);
    free(realloc(h, 2 * BYTES));
    exit(!is_saved);
}

struct Padded {
    int key;
    double value;
};

__global__ void pair_up(Padded *pairs)
{
    pairs[threadIdx.x].key = 32 - threadIdx.x;
    pairs[threadIdx.x].value = threadIdx.x;
}

CASE(padding_sorted_with_its_structs)
{
    Padded h[32], *d;
    cudaMalloc(&d, sizeof h);
    pair_up<<<1, 32>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    std::sort(h, h + 32, [](Padded a, Padded b) { return a.key < b.key; });
    printf("%d %g\n", h[0].key, h[0].value);
}

// ---- Managed memory ----

static int *managed(size_t count)
{
    int *data;
    cudaMallocManaged(&data, count * sizeof(int));
    return data;
}

__global__ void add_up(const int *data, int *sum)
{
    atomicAdd(sum, data[threadIdx.x]); // <- uninitialized
}

CASE(managed_half_set)
{
    int *data = managed(N), *sum = managed(1);
    *sum = 0;
    memset(data, 0, N);
    add_up<<<1, N>>>(data, sum);
    cudaDeviceSynchronize();
}

CASE(managed_set_in_turns)
{
    int *data = managed(2 * N), *sum = managed(1);
    *sum = 0;
    number<<<1, N / 2>>>(data);
    cudaDeviceSynchronize();
    memset(data + N / 2, 0, BYTES / 2);
    add_up<<<1, N>>>(data, sum);
    cudaDeviceSynchronize();
    printf("%d\n", *sum);
}

__global__ void await_each(volatile int *ready, const volatile int *data, int *sum)
{
    for (int i = 0; i < N; i++) {
        while (*ready <= i)
            continue;
        *sum += data[i];
    }
}

CASE(managed_set_while_a_kernel_waits)
{
    volatile int *ready = managed(1), *data = managed(N);
    int *sum = managed(1);
    *ready = *sum = 0;
    await_each<<<1, 1>>>(ready, data, sum);
    for (int i = 0; i < N; i++) {
        data[i] = 1;
        *ready = i + 1;
        usleep(20);
    }
    cudaDeviceSynchronize();
    exit(*sum != N);
}

CASE(managed_output_unwritten)
{
    int *data = managed(N);
    number<<<1, N / 2>>>(data);
    cudaDeviceSynchronize();
    sink = data[N - 1] + 1; // <- uninitialized
}

CASE(managed_counted_from_nothing)
{
    int *counts = managed(N);
    pass_time();
    counts[3]++; // <- uninitialized
}

// ---- The host's buffers ----

CASE(static_array_too_small)
{
    static int h[N - 1], after[N];
    sink = after[0];
    cudaMemcpy(written(), h, BYTES, cudaMemcpyHostToDevice); // <- out-of-bounds
}

CASE(local_array_too_small)
{
    int before[N] = {0}, h[N / 2] = {0}, after[N] = {0};
    cudaMemcpy(written(), before, BYTES, cudaMemcpyHostToDevice);
    cudaMemcpy(written(), after, BYTES, cudaMemcpyHostToDevice);
    cudaMemcpy(written(), h, BYTES, cudaMemcpyHostToDevice); // <- out-of-bounds
}

CASE(rows_and_fields_taken_together)
{
    static int rows[4][N / 4];
    struct {
        int first, rest[N - 1];
    } fields;
    cudaMemcpy(rows[0], written(), BYTES, cudaMemcpyDeviceToHost);
    cudaMemcpy(&fields.first, written(), BYTES, cudaMemcpyDeviceToHost);
}

CASE(freed_block_uploaded)
{
    int *h = (int *)calloc(N, sizeof(int)), *d = written();
    int *volatile kept = h;
    free(h);
    cudaMemcpy(d, kept, BYTES, cudaMemcpyHostToDevice); // <- use-after-free
}

CASE(vector_grew_before_the_download)
{
    std::vector<int> h(N);
    int *volatile data = h.data();
    h.push_back(1);
    cudaMemcpy(data, written(), BYTES, cudaMemcpyDeviceToHost); // <- use-after-free
}

CASE(blocks_freed_and_made_again)
{
    int *d = written();
    for (int i = 0; i < 300; i++) {
        void *h = i % 2 ? aligned_alloc(64, BYTES) : malloc(BYTES);
        cudaMemcpy(h, d, BYTES, cudaMemcpyDeviceToHost);
        free(h);
    }
}

// ---- Registered memory ----

static int *registered(size_t count)
{
    int *data = (int *)calloc(count, sizeof(int));
    cudaHostRegister(data, count * sizeof(int), cudaHostRegisterMapped);
    return data;
}

CASE(registered_read_before_the_copy_ends)
{
    int *h = registered(N);
    cudaMemcpyAsync(h, written(), BYTES, cudaMemcpyDeviceToHost);
    sink = h[5]; // <- stream-order
}

CASE(registered_read_much_later_with_no_wait)
{
    int *h = registered(LARGE);
    number<<<LARGE / N, N>>>(h);
    pass_time();
    sink = h[LARGE / 2]; // <- stream-order
}

CASE(registered_refilled_during_its_upload)
{
    int *h = registered(N);
    cudaMemcpyAsync(written(), h, BYTES, cudaMemcpyHostToDevice);
    sink = h[0];
    *(volatile int *)h = 1; // <- stream-order
}

CASE(registered_halves_in_turn)
{
    int *h = registered(2 * LARGE), *d = partly_written<int>(LARGE, LARGE / N, N);
    for (int turn = 0; turn < 4; turn++) {
        int *filling = h + turn % 2 * LARGE, *ready = h + (turn + 1) % 2 * LARGE;
        cudaMemcpyAsync(filling, d, LARGE * sizeof(int), cudaMemcpyDeviceToHost);
        sink = ready[0] + ready[LARGE - 1];
        cudaStreamSynchronize(0);
        sink = filling[LARGE / 2];
    }
    cudaHostUnregister(h);
    free(h);
}

__global__ void print_size(size_t size)
{
    printf("%zu\n", size); // <- warning api-misuse
}
CASE(kernel_prints_a_size_t)
{
    print_size<<<1, 1>>>(3);
    cudaDeviceSynchronize();
}

__global__ void allocate_on_heap(void **block)
{
    *block = malloc(4);
}
CASE(copy_to_the_kernels_heap)
{
    void **block;
    int value = 1;
    cudaMallocManaged(&block, sizeof *block);
    allocate_on_heap<<<1, 1>>>(block);
    cudaDeviceSynchronize();
    cudaMemcpy(*block, &value, sizeof value, cudaMemcpyHostToDevice); // <- api-misuse
}

__global__ void clear_bytes(char *bytes)
{
    bytes[threadIdx.x] = 0; // <- out-of-bounds
}
CASE(kernel_overruns_registered_memory)
{
    static char bytes[64];
    cudaHostRegister(bytes, 32, cudaHostRegisterDefault);
    clear_bytes<<<1, 64>>>(bytes);
    cudaDeviceSynchronize();
}

struct Particle {
    float x, y, mass;
};

__global__ void weigh(Particle *particles)
{
    particles[threadIdx.x].mass = 1; // <- out-of-bounds
}
CASE(field_past_the_end)
{
    Particle *particles;
    cudaMalloc(&particles, 5 * sizeof(Particle));
    weigh<<<1, 6>>>(particles);
    cudaDeviceSynchronize();
}

__global__ void lift(Particle *particles)
{
    particles[2 + threadIdx.x / 2].y = threadIdx.x; // <- race
}
CASE(race_on_a_field)
{
    Particle *particles;
    cudaMalloc(&particles, 5 * sizeof(Particle));
    lift<<<1, 2>>>(particles);
    cudaDeviceSynchronize();
}
