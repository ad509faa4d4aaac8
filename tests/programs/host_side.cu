// What the host does wrong in its calls, or only seems to. Cases are as in cases.h.
#include "cases.h"

#include <cooperative_groups.h>
#include <initializer_list>
#include <semaphore.h>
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

static cudaStream_t non_blocking_stream()
{
    cudaStream_t side;
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    return side;
}

CASE(upload_overtaken)
{
    int *data = zeros(), h[N] = {0};
    cudaMemcpy(data, h, BYTES, cudaMemcpyHostToDevice);
    increment<<<1, N, 0, non_blocking_stream()>>>(data); // <- stream-order
}

CASE(upload_followed_in_good_order)
{
    int *data = zeros(), *pinned, h[N] = {0};
    cudaMemcpy(data, h, BYTES, cudaMemcpyHostToDevice);
    increment<<<1, N, 0, stream()>>>(data);
    cudaMallocHost(&pinned, BYTES);
    cudaMemcpy(data, memset(pinned, 0, BYTES), BYTES, cudaMemcpyHostToDevice);
    increment<<<1, N, 0, non_blocking_stream()>>>(data);
}

CASE(event_query_taken_for_a_wait)
{
    cudaEvent_t done;
    int *data = managed(BYTES);
    cudaEventCreate(&done);
    clear<<<1, N>>>(data);
    cudaEventRecord(done);
    if (cudaEventQuery(done) != cudaSuccess)
        puts("not yet");
    exit(data[0]); // <- stream-order
}

CASE(answers_of_queries_ignored)
{
    int *data = managed(BYTES);
    clear<<<1, N>>>(data);
    for (int i = 0; i < 1000; i++)
        cudaStreamQuery(0);
    exit(data[0]); // <- stream-order
}

static void CUDART_CB do_nothing(void *)
{
}

CASE(read_ahead_of_a_host_function)
{
    int *data = managed(BYTES);
    cudaLaunchHostFunc(0, do_nothing, NULL);
    clear<<<1, N>>>(data);
    exit(data[0]); // <- stream-order
}

static void CUDART_CB post(void *semaphore)
{
    sem_post((sem_t *)semaphore);
}

CASE(told_by_a_host_function_that_another_access_started)
{
    int *data = managed(BYTES), *other = managed(BYTES);
    sem_t is_done;
    sem_init(&is_done, 0, 0);
    cudaLaunchHostFunc(0, do_nothing, NULL);
    clear<<<1, N>>>(data);
    cudaLaunchHostFunc(0, post, &is_done);
    other[0] = 1;
    sem_wait(&is_done);
    exit(data[0]);
}

CASE(read_after_many_posted_launches)
{
    int *data = managed(BYTES);
    for (int i = 0; i < 100; i++)
        clear<<<1, N>>>(data);
    exit(data[0]); // <- stream-order
}

CASE(posted_launch_outlives_its_stream)
{
    int *data = zeros();
    cudaStream_t own = stream();
    for (int i = 0; i < 100; i++) {
        increment<<<1, N, 0, own>>>(data); // <- api-misuse
        if (i == 98)
            cudaStreamDestroy(own);
    }
    if (cudaPeekAtLastError() == cudaSuccess)
        abort();
}

CASE(copy_shifts_in_place)
{
    int *data = zeros();
    cudaMemcpy(data + 1, data, BYTES - sizeof(int), cudaMemcpyDeviceToDevice); // <- aliasing
}

CASE(rows_shift_in_place)
{
    int *data = zeros();
    cudaMemcpy2D(data, 64, data + 16, 64, 32, 4, cudaMemcpyDeviceToDevice); // <- aliasing
}

CASE(copies_that_only_touch)
{
    int *data = zeros();
    cudaMemcpy(data + N / 2, data, BYTES / 2, cudaMemcpyDeviceToDevice);
    cudaMemcpy2D(data + 8, 64, data, 64, 32, 4, cudaMemcpyDeviceToDevice);
}

__constant__ int weights[4];
__device__ int factor = 1;

__global__ void weigh(int *data)
{
    data[threadIdx.x] = weights[threadIdx.x % 4];
}

__global__ void scale(int *data)
{
    data[threadIdx.x] *= factor;
}

#pragma nv_diag_suppress 20092, 20094

CASE(constant_set_directly)
{
    for (int i = 0; i < 4; i++)
        weights[i] = i; // <- invalid-pointer
    increment<<<1, N>>>(zeros());
    weigh<<<1, N>>>(zeros());
}

CASE(variable_set_directly)
{
    factor = 3; // <- invalid-pointer
    scale<<<1, N>>>(zeros());
}

CASE(variable_staged_in_its_own_shadow)
{
    factor = 5;
    cudaMemcpyToSymbol(factor, &factor, sizeof factor);
    scale<<<1, N>>>(zeros());
}

CASE(pool_memory_freed_in_use)
{
    int *data;
    cudaStream_t own = stream();
    cudaMallocAsync(&data, BYTES, own);
    clear<<<1, N, 0, own>>>(data);
    cudaFree(data); // <- stream-order
}

CASE(pool_memory_freed_by_another_stream)
{
    int *data;
    cudaStream_t own = stream();
    cudaMallocAsync(&data, BYTES, own);
    clear<<<1, N, 0, own>>>(data);
    cudaFreeAsync(data, stream()); // <- stream-order
}

CASE(pool_memory_freed_after_a_wait)
{
    int *data;
    cudaMallocAsync(&data, BYTES, 0);
    clear<<<1, N>>>(data);
    cudaStreamSynchronize(0);
    cudaFree(data);
}

static cudaStream_t capturing()
{
    cudaStream_t captured = non_blocking_stream();
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
    return captured;
}

static cudaGraph_t end_capture(cudaStream_t captured)
{
    cudaGraph_t graph;
    cudaStreamEndCapture(captured, &graph);
    return graph;
}

CASE(fill_escapes_a_capture)
{
    int *data = zeros();
    cudaStream_t captured = capturing();
    cudaMemsetAsync(data, 0, BYTES); // <- stream-order
    increment<<<1, N, 0, captured>>>(data);
    end_capture(captured);
}

CASE(second_stream_never_joins_a_capture)
{
    int *data = zeros();
    cudaStream_t captured = capturing();
    increment<<<1, N, 0, captured>>>(data);
    increment<<<1, N, 0, stream()>>>(data); // <- warning stream-order
    end_capture(captured);
}

CASE(other_work_beside_a_capture)
{
    int *data = zeros(), *other = zeros();
    cudaStream_t captured = capturing();
    clear<<<1, N, 0, stream()>>>(data);
    increment<<<1, N, 0, captured>>>(data);
    increment<<<1, N>>>(other);
    end_capture(captured);
}

CASE(graph_allocates_at_each_launch)
{
    int *data;
    cudaGraphExec_t executable;
    cudaStream_t captured = capturing();
    cudaMallocAsync(&data, BYTES, captured);
    clear<<<1, N, 0, captured>>>(data);
    cudaGraphInstantiate(&executable, end_capture(captured), 0);
    for (int i = 0; i < 2; i++) {
        cudaGraphLaunch(executable, captured);
        cudaFreeAsync(data, captured);
    }
    exit(cudaStreamSynchronize(captured));
}

__global__ void greet()
{
    printf("hello\n");
}

CASE(exit_before_printing)
{
    greet<<<1, 1>>>();
    cudaDeviceSynchronize();
    greet<<<1, 2>>>(); // <- warning lost-output
}

CASE(reset_delivers_output)
{
    greet<<<1, 1>>>();
    cudaDeviceReset();
}

CASE(fill_with_a_large_number)
{
    cudaMemset(zeros(), 0x7fffffff, BYTES); // <- warning api-misuse
}

CASE(fills_that_say_what_they_do)
{
    for (int value : {0, -1, 255, 0x7f7f7f7f, 0xffff})
        cudaMemset(zeros(), value, BYTES);
}

CASE(leak_in_every_step)
{
    for (int step = 0; step < 12; step++) {
        int *scratch;
        cudaMalloc(&scratch, BYTES); // <- warning leak
        clear<<<1, N>>>(scratch);
    }
    cudaDeviceReset();
}

CASE(many_buffers_left_to_the_end)
{
    int *kept[12];
    for (int *&buffer : kept)
        clear<<<1, N>>>(buffer = zeros());
    for (int *buffer : kept)
        increment<<<1, N>>>(buffer);
}

CASE(large_allocation_barely_touched)
{
    int *data;
    cudaMalloc(&data, (size_t)9 << 30);
    clear<<<1, N>>>(data);
    exit(cudaDeviceSynchronize());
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
    size_t free, total, taken = 0, piece = 1 << 30;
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
SPECIAL_CASE(outgrows_the_machine)
{
    char *data;
    size_t size = 36 << 20;
    cudaMalloc(&data, size);
    cudaMemset(data, 0, size);
    for (int i = 0; i < 1000; i++)
        scatter<<<1, N>>>(data, size);
}

SPECIAL_CASE(floods)
{
    flood<<<1, N>>>();
    cudaDeviceSynchronize();
}

__global__ void count_for_ages(unsigned long long *count)
{
    for (long long i = 0; i < 1LL << 50; i++)
        atomicAdd(count, i);
}

SPECIAL_CASE(busy_kernel)
{
    int *data = zeros();
    cudaMemset(data, 1000, BYTES);
    count_for_ages<<<1, 1>>>((unsigned long long *)data);
    cudaDeviceSynchronize();
}

SPECIAL_CASE(busy_host)
{
    printf("printed first\n");
    cudaMemset(zeros(), 1000, BYTES);
    // clang-format off
    for (volatile bool again = true; again;) continue; // busy in the host code
    // clang-format on
}
