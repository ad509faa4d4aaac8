// The mistakes of kernels that launch kernels, and their correct neighbours. See cases.h.
#include "cases.h"

enum { N = 64 };

static int *zeros()
{
    int *data;
    cudaMalloc(&data, N * sizeof(int));
    cudaMemset(data, 0, N * sizeof(int));
    return data;
}

#define RUN(kernel, blocks, threads) (kernel<<<blocks, threads>>>(zeros()), cudaDeviceSynchronize())

__global__ void increment(int *data)
{
    data[threadIdx.x]++;
}

__global__ void set(int *data, int value)
{
    data[threadIdx.x] = value;
}

__global__ void reads_at_once(int *data)
{
    if (threadIdx.x == 0)
        increment<<<1, 1>>>(data);
    __syncthreads();
    data[1 + threadIdx.x] = data[0]; // <- race
}
CASE(parent_reads_childs_result)
{
    RUN(reads_at_once, 1, 2);
}

__global__ void reads_unset(int *data)
{
    set<<<1, 1>>>(data, 3);
    printf("%d\n", data[0]); // <- race
}
CASE(parent_reads_what_only_the_child_writes)
{
    int *data;
    cudaMalloc(&data, sizeof(int));
    reads_unset<<<1, 1>>>(data);
    cudaDeviceSynchronize();
}

__global__ void launches_early(int *data)
{
    data[threadIdx.x] = 5; // <- race
    if (threadIdx.x == 0)
        increment<<<1, N>>>(data);
}
CASE(no_barrier_before_the_launch)
{
    RUN(launches_early, 1, N);
}

__global__ void launches_for_all_blocks(int *data)
{
    data[blockIdx.x] = 5; // <- race
    __syncthreads();
    if (blockIdx.x == 1)
        increment<<<1, 2>>>(data);
}
CASE(another_blocks_write)
{
    RUN(launches_for_all_blocks, 2, 1);
}

__global__ void last_block_launches(int *data)
{
    data[blockIdx.x] = 5;
    __threadfence();
    if (atomicAdd(&data[N - 1], 1) == gridDim.x - 1)
        increment<<<1, gridDim.x>>>(data);
}
CASE(launch_by_the_last_block)
{
    RUN(last_block_launches, 8, 1);
}

__global__ void pass_on(int *data)
{
    increment<<<1, 1>>>(data);
}

__global__ void writes_late(int *data)
{
    pass_on<<<1, 1>>>(data);
    data[0] = 7; // <- race
}
CASE(write_beside_a_grandchild)
{
    RUN(writes_late, 1, 1);
}

__global__ void doubles(int *data)
{
    data[0] = 2 * data[0] + 1; // <- race
}

__global__ void each_block_launches(int *data)
{
    doubles<<<1, 1>>>(data);
}
CASE(blocks_have_streams_of_their_own)
{
    RUN(each_block_launches, 2, 1);
}

CASE(threads_share_their_blocks_stream)
{
    RUN(each_block_launches, 1, 2);
}

__global__ void copy_first(int *data)
{
    data[1] = data[0]; // <- race
}

__global__ void forgets(int *data)
{
    set<<<1, 1, 0, cudaStreamFireAndForget>>>(data, 1);
    copy_first<<<1, 1, 0, cudaStreamFireAndForget>>>(data);
}
CASE(fire_and_forget_has_no_order)
{
    RUN(forgets, 1, 1);
}

__global__ void all_raise(int *data)
{
    set<<<1, 1, 0, cudaStreamFireAndForget>>>(data, 1);
}
CASE(children_set_one_value)
{
    RUN(all_raise, 2, 2);
}

__global__ void clears_late(int *data)
{
    cudaMemsetAsync(data, 0, sizeof(int));
    data[0] += 2; // <- race
}
CASE(memset_does_not_wait)
{
    RUN(clears_late, 1, 1);
}

__global__ void fills(int *data)
{
    cudaMemsetAsync(data, 0xff, sizeof(int)); // <- warning api-misuse
}
CASE(memset_with_a_value)
{
    RUN(fills, 1, 1);
}

__global__ void copies_too_much(int *data)
{
    cudaMemcpyAsync(data, data + N - 1, 8, cudaMemcpyDeviceToDevice); // <- out-of-bounds
}
CASE(copy_past_the_end)
{
    RUN(copies_too_much, 1, 1);
}

__global__ void answer(int *data)
{
    data[0] = 42;
    __threadfence();
    atomicExch(&data[1], 1);
}

__global__ void waits_for_flag(int *data)
{
    answer<<<1, 1>>>(data);
    while (!atomicAdd(&data[1], 0)) {
    }
    __threadfence();
    data[2] = data[0];
}
CASE(parent_waits_for_a_flag)
{
    RUN(waits_for_flag, 1, 1);
}

__global__ void rally(int *ball, int side)
{
    if (side == 0)
        rally<<<1, 1>>>(ball, 1);
    for (int stroke = side; stroke < 40; stroke += 2)
        while (atomicCAS(ball, stroke, stroke + 1) != stroke)
            continue;
}
CASE(parent_and_child_answer_one_another)
{
    rally<<<1, 1>>>(zeros(), 0);
    cudaDeviceSynchronize();
}

__global__ void waits_for_tail(int *data)
{
    answer<<<1, 1, 0, cudaStreamTailLaunch>>>(data);
    while (!atomicAdd(&data[1], 0)) // <- hang
        ;
}
CASE(parent_waits_for_its_tail)
{
    RUN(waits_for_tail, 1, 1);
}

struct View {
    double scale;
    int *data;
};

__global__ void look(View view, bool follows)
{
    printf("%g %d\n", view.scale, follows ? *view.data : 0);
}

static __device__ __noinline__ void show_shared(int *data)
{
    look<<<1, 1>>>({2.0, data}, true); // <- invalid-pointer
}

__global__ void passes_shared(int *data)
{
    __shared__ int tile[4];
    tile[0] = 1;
    show_shared(data[0] ? data : tile);
}
CASE(shared_pointer)
{
    RUN(passes_shared, 1, 1);
}

static __device__ __noinline__ void show_local(int *data, bool follows)
{
    look<<<1, 1>>>({2.0, data}, follows); // <- invalid-pointer
}

__global__ void passes_local(int *data)
{
    int own[4] = {1, 2, 3, 4};
    show_local(data[0] ? data : own, blockDim.x == 1);
}
CASE(local_pointer)
{
    RUN(passes_local, 1, 1);
}

CASE(local_pointer_that_is_not_followed)
{
    RUN(passes_local, 1, 2);
}

__global__ void launches_nothing(int *data)
{
    increment<<<data[0], N>>>(data); // <- launch-config
}
CASE(empty_child)
{
    RUN(launches_nothing, 1, 1);
}

__global__ void idle()
{
}

__global__ void floods(int *)
{
    idle<<<1, 1, 0, cudaStreamTailLaunch>>>(); // <- launch-config
}
CASE(too_many_pending)
{
    RUN(floods, 3, 1024);
}

__global__ void floods_and_checks(int *data)
{
    idle<<<1, 1, 0, cudaStreamTailLaunch>>>();
    if (cudaGetLastError())
        atomicAdd(data, 1);
}
CASE(too_many_pending_with_a_way_out)
{
    RUN(floods_and_checks, 3, 1024);
}

__global__ void trickles(int *)
{
    for (int i = 0; i < 3000; i++)
        idle<<<1, 1>>>();
}
CASE(children_end_as_one_thread_launches_more)
{
    RUN(trickles, 1, 1);
}

__global__ void borrows(cudaStream_t stream)
{
    idle<<<1, 1, 0, stream>>>(); // <- api-misuse
}

__global__ void lends(int *)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    borrows<<<1, 1>>>(stream);
}
CASE(parents_stream)
{
    RUN(lends, 1, 1);
}

CASE(host_stream_beside_a_child)
{
    int *data = zeros();
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    pass_on<<<1, 1, 0, streams[0]>>>(data);
    set<<<1, 1, 0, streams[1]>>>(data, 9); // <- stream-order
    cudaDeviceSynchronize();
}

__global__ void relaunch(int *done)
{
    if (!*done)
        relaunch<<<1, 1, 0, cudaStreamTailLaunch>>>(done);
}
SPECIAL_CASE(tails_for_ever)
{
    RUN(relaunch, 1, 1);
}
