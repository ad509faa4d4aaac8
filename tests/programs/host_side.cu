// Small cases of what the host does wrong, or only seems to, in one program so that nvcc runs once.
// The argument names the case. "// <- KIND" marks its one finding; a case without it has none.
#include <cooperative_groups.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 256, BYTES = N * sizeof(int) };

__global__ void increment(int *data)
{
    data[threadIdx.x] += 1;
}

__global__ void clear(int *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] = 0;
}

static int *zeros()
{
    int *d_zeros;
    cudaMalloc((void **)&d_zeros, BYTES);
    cudaMemset(d_zeros, 0, BYTES);
    return d_zeros;
}

static int *managed(size_t size)
{
    int *data;
    cudaMallocManaged(&data, size);
    return data;
}

static cudaStream_t stream()
{
    cudaStream_t made;
    cudaStreamCreate(&made);
    return made;
}

static struct Case {
    const char *name;
    void (*run)();
} cases[32], *next_case = cases;

#define CASE(name)                                               \
    static void name();                                          \
    static Case name##_entry = *next_case++ = Case{#name, name}; \
    static void name()

CASE(heap_block_too_small)
{
    void *h = calloc(N, 1);
    cudaMemcpy(zeros(), h, BYTES, cudaMemcpyHostToDevice); // <- out-of-bounds
}

CASE(address_of_host_pointer)
{
    void *h = malloc(BYTES);
    cudaMemcpy(&h, zeros(), BYTES, cudaMemcpyDeviceToHost); // <- out-of-bounds
}

CASE(wild_host_pointer)
{
    cudaMemcpy((void *)0x123456, zeros(), BYTES, cudaMemcpyDeviceToHost); // <- invalid-pointer
}

CASE(buffers_that_just_fit)
{
    int on_stack[N], *grown = (int *)realloc(malloc(1), 2 * BYTES);
    cudaMemcpy(on_stack, zeros(), BYTES, cudaMemcpyDeviceToHost);
    cudaMemcpy(grown + N, zeros(), BYTES, cudaMemcpyDeviceToHost);
    cudaMemcpy(new int[N], zeros(), BYTES, cudaMemcpyDeviceToHost);
}

CASE(managed_given_to_free)
{
    free(managed(BYTES)); // <- invalid-pointer
}

CASE(write_just_past_managed)
{
    int *data;
    cudaMallocManaged(&data, N); // <- out-of-bounds
    for (int i = 0; i < N; i++)
        data[i] = i;
}

__global__ void accumulate(int *sum)
{
    atomicAdd(sum, 1); // <- uninitialized
}

CASE(managed_sum_never_set)
{
    accumulate<<<1, N>>>(managed(sizeof(int)));
    cudaDeviceSynchronize();
}

CASE(managed_set_by_either_side)
{
    int *by_host = managed(BYTES), *by_kernel = managed(2 * BYTES);
    clear<<<1, N>>>(by_kernel);
    memset(by_host, 0, BYTES);
    increment<<<1, N>>>(by_host);
    increment<<<1, N>>>(by_kernel);
    cudaDeviceSynchronize();
    memset(by_kernel + N, 0, BYTES);
    increment<<<1, N>>>(by_kernel + N);
    cudaDeviceSynchronize();
}

CASE(used_before_its_stream_allocates_it)
{
    int *data;
    cudaMallocAsync(&data, BYTES, stream());
    clear<<<1, N, 0, stream()>>>(data); // <- stream-order
}

CASE(failed_allocation_then_used)
{
    int *data;
    cudaMalloc(&data, (size_t)1 << 50); // <- api-misuse
    cudaMemset(data, 0, BYTES);
    increment<<<1, N>>>(data);
}

CASE(failed_copy_then_used)
{
    int *data, h[N] = {0};
    cudaMalloc(&data, BYTES);
    cudaMemcpy(data, h, BYTES, cudaMemcpyDeviceToHost); // <- api-misuse
    increment<<<1, N>>>(data);
    cudaMemcpy(h, data, BYTES, cudaMemcpyDeviceToHost);
}

CASE(grid_rounded_down)
{
    int *data, h[N];
    cudaMalloc(&data, BYTES);
    clear<<<N / 100, 100>>>(data);
    cudaMemcpy(h, data, BYTES, cudaMemcpyDeviceToHost); // <- uninitialized
}

CASE(output_with_room_to_spare)
{
    int *data, h[N];
    cudaMalloc(&data, BYTES);
    clear<<<2, 32>>>(data);
    cudaMemcpy(h, data, BYTES, cudaMemcpyDeviceToHost);
}

CASE(probe_ignored)
{
    cudaSetDevice(1); // <- api-misuse
}

CASE(probe_read_back)
{
    cudaSetDevice(1);
    if (cudaGetLastError() != cudaErrorInvalidDevice)
        exit(EXIT_FAILURE);
}

__global__ void give_up()
{
    __trap();
}

CASE(trap_ignored)
{
    give_up<<<1, 1>>>();
    cudaDeviceSynchronize(); // <- api-misuse
}

CASE(trap_noticed)
{
    give_up<<<1, 1>>>();
    exit(cudaDeviceSynchronize() != cudaErrorLaunchFailure);
}

__global__ void meet()
{
    cooperative_groups::this_grid().sync();
}

CASE(grid_barrier_in_plain_launch)
{
    meet<<<2, N>>>(); // <- launch-config
    cudaDeviceSynchronize();
}

__global__ void await_in_vain(volatile int *flag)
{
    while (!*flag) // <- hang
        continue;
}

CASE(flag_never_raised)
{
    await_in_vain<<<1, 1>>>((int *)memset(managed(BYTES), 0, BYTES));
    cudaDeviceSynchronize();
}

CASE(call_that_is_lacking)
{
    cudaIpcMemHandle_t handle;
    cudaIpcGetMemHandle(&handle, zeros()); // <- unsupported
}

CASE(forked_process_has_no_device)
{
    int *data = zeros(), status;
    if (fork() == 0)
        exit(cudaFree(data) != cudaErrorInitializationError);
    wait(&status);
    exit(status != 0 || cudaFree(data) != cudaSuccess);
}

CASE(memory_runs_out)
{
    size_t free, total, taken = 0, piece = 64 << 20;
    void *data;
    cudaMemGetInfo(&free, &total);
    while (cudaMalloc(&data, piece) == cudaSuccess)
        taken += piece;
    bool is_refused = cudaGetLastError() == cudaErrorMemoryAllocation &&
                      cudaMallocHost(&data, total + 1) == cudaErrorMemoryAllocation;
    exit(!is_refused || taken != free / piece * piece);
}

__global__ void flood()
{
    for (int i = 0; i < 70; i++)
        printf("%4000d\n", i);
}

__global__ void scatter(char *data, size_t size)
{
    for (size_t i = threadIdx.x; i < size / 1024; i += N)
        data[i * 1024] += 1;
}

// The checks keep some eight bytes for each of these, and the test allows 240 MiB.
static void outgrow_the_machine()
{
    char *data;
    size_t size = 36 << 20;
    cudaMalloc(&data, size);
    cudaMemset(data, 0, size);
    for (int i = 0; i < 1000; i++)
        scatter<<<1, N>>>(data, size);
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    for (const Case *c = cases; argc > 1 && c < next_case; c++)
        if (strcmp(c->name, argv[1]) == 0)
            return c->run(), 0;
    if (argc > 1)
        outgrow_the_machine();
    flood<<<1, N>>>();
    return cudaDeviceSynchronize();
}
