// with: -rdc=true
// Kernels that launch kernels: each kind of stream, events, copies, and the order that they give.
#include "../check.h"

enum { N = 96, DEPTH = 40 };

__device__ int trail[16], steps;

__global__ void step(int mark)
{
    trail[steps++] = mark;
}

__global__ void step_with_tail(int mark)
{
    step<<<1, 1, 0, cudaStreamTailLaunch>>>(mark + 2);
    step<<<1, 1>>>(mark + 1);
}

// A grid is complete only when its children are, and then its tails.
__global__ void in_order()
{
    step_with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(30);
    step<<<1, 1, 0, cudaStreamTailLaunch>>>(40);
    step_with_tail<<<1, 1>>>(10);
    step<<<1, 1>>>(20);
}

struct Affine {
    char sign;
    double scale;
    short offset;
};

__global__ void apply(int *data, Affine f)
{
    extern __shared__ int staged[];
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    staged[i] = data[i];
    __syncthreads();
    data[i] = f.sign * int(f.scale * staged[N - 1 - i]) + f.offset;
}

__global__ void add_rows(const int *a, const int *b, int *sum)
{
    sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

// The children see what the block wrote before its barrier. An event joins two streams.
__global__ void fork_and_join(int *a, int *b, int *sum)
{
    a[threadIdx.x] = threadIdx.x;
    b[threadIdx.x] = 1000;
    __syncthreads();
    if (threadIdx.x != 37)
        return;
    cudaStream_t left, right;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    apply<<<1, dim3(N / 3, 3), N * sizeof(int), left>>>(a, {1, 2.0, 5});
    apply<<<1, N, N * sizeof(int), right>>>(b, {-1, 0.5, 0});
    cudaEventRecord(done, right);
    cudaStreamWaitEvent(left, done, 0);
    add_rows<<<1, N, 0, left>>>(a, b, sum);
    cudaEventDestroy(done);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
}

__global__ void count_up(int *count)
{
    atomicAdd(count, 1);
}

__global__ void print_sum(const int *counts, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += counts[i];
    printf("the tail sees %d\n", sum);
}

// The tail follows every thread of the parent, whoever launched it and when.
__global__ void scatter(int *counts)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        print_sum<<<1, 1, 0, cudaStreamTailLaunch>>>(counts, N);
    counts[i] = 100;
    count_up<<<2, i + 1, 0, cudaStreamFireAndForget>>>(&counts[i]);
}

__global__ void descend(int *depths, int depth)
{
    depths[depth] = depth ? depths[depth - 1] + depth : 0;
    if (depth < DEPTH)
        descend<<<1, 1>>>(depths, depth + 1);
}

__global__ void release(int *scratch)
{
    cudaFree(scratch);
}

__global__ void shuffle_bytes(const int *from, int *to)
{
    int *scratch;
    cudaMalloc(&scratch, N * sizeof(int));
    cudaMemcpyAsync(scratch, from, N * sizeof(int), cudaMemcpyDeviceToDevice);
    cudaMemsetAsync(to, 0, N * sizeof(int));
    cudaMemcpy2DAsync(to, 8 * sizeof(int), scratch, 4 * sizeof(int), 2 * sizeof(int), 3,
                      cudaMemcpyDeviceToDevice);
    cudaMemset2DAsync((char *)to + 32, 32, 0, 3, 2);
    release<<<1, 1, 0, cudaStreamTailLaunch>>>(scratch);
}

static void print(const char *what, const int *data, int n)
{
    int host[N];
    CHECK(cudaMemcpy(host, data, n * sizeof(int), cudaMemcpyDeviceToHost));
    printf("%s:", what);
    for (int i = 0; i < n; i++)
        printf(" %d", host[i]);
    puts("");
}

int main()
{
    int *a, *b, *c, *marks;
    CHECK(cudaMalloc(&a, N * sizeof(int)));
    CHECK(cudaMalloc(&b, N * sizeof(int)));
    CHECK(cudaMalloc(&c, N * sizeof(int)));
    CHECK(cudaGetSymbolAddress((void **)&marks, trail));

    in_order<<<1, 1>>>();
    step<<<1, 1>>>(50);
    print("order", marks, 7);
    fork_and_join<<<1, N>>>(a, b, c);
    print("joined", c, 8);
    scatter<<<3, N / 3>>>(a);
    CHECK(cudaDeviceSynchronize());
    descend<<<1, 1>>>(b, 0);
    print("deepest", b + DEPTH, 1);
    shuffle_bytes<<<1, 1>>>(b, c);
    print("copied", c, 20);
}
