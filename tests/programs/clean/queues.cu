// Streams are queues: the host runs on while its work waits, and work can wait for the host or for
// other work.
#include "../check.h"

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

enum { N = 256, ROUNDS = 20 };

__global__ void fill(int *data, int value)
{
    data[threadIdx.x] = value;
}

__global__ void add(int *data, int value)
{
    data[threadIdx.x] += value;
}

__global__ void await_then_copy(volatile int *flag, const int *from, int *to)
{
    while (!*flag)
        continue;
    __threadfence_system();
    *to = *(volatile const int *)from;
}

__global__ void publish(volatile int *flag, int *data)
{
    *data = 42;
    __threadfence();
    *flag = 1;
}

// Doubles each number that the host hands it.
__global__ void serve(volatile int *mailbox)
{
    for (int round = 1; round <= ROUNDS; round++) {
        while (mailbox[0] != round)
            continue;
        mailbox[2] = 2 * mailbox[2];
        __threadfence_system();
        mailbox[1] = round;
    }
}

__global__ void count_until_told(volatile int *stop, unsigned *count)
{
    do
        ++*(volatile unsigned *)count;
    while (!*stop);
}

__global__ void count_everywhere(int *count)
{
    atomicAdd_system(count, 1);
}

static cudaStream_t first, second;
static int *pinned, *device;

static int download()
{
    int value;
    CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void kernel_waits_for_host()
{
    pinned[0] = 0;
    await_then_copy<<<1, 1, 0, first>>>(pinned, pinned + 1, device);
    printf("while it waits: %s\n", cudaGetErrorName(cudaStreamQuery(first)));
    printf("and the last error is %s\n", cudaGetErrorName(cudaGetLastError()));
    pinned[1] = 7;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    *(volatile int *)pinned = 1;
    printf("from the host: %d\n", download());
}

static void kernel_waits_for_later_kernel()
{
    CHECK(cudaMemset(device, 0, N * sizeof(int)));
    publish<<<1, 1>>>(device + 8, device + 9); // Loading a kernel would wait for the running one.
    await_then_copy<<<1, 1, 0, first>>>(device + 1, device + 2, device);
    publish<<<1, 1, 0, second>>>(device + 1, device + 2);
    printf("from another stream: %d\n", download());
}

static void kernel_converses()
{
    volatile int *mailbox = pinned;
    mailbox[0] = mailbox[1] = 0;
    serve<<<1, 1, 0, first>>>(mailbox);
    int sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        mailbox[2] = round;
        mailbox[0] = round;
        while (mailbox[1] != round)
            continue;
        sum += mailbox[2];
    }
    CHECK(cudaStreamSynchronize(first));
    printf("doubled and added: %d\n", sum);
}

static void kernel_runs_until_told()
{
    pinned[0] = 0;
    CHECK(cudaMemset(device, 0, sizeof(int)));
    count_until_told<<<1, 1, 0, first>>>(pinned, (unsigned *)device);
    std::thread([] { *(volatile int *)pinned = 1; }).join();
    printf("it counted: %s\n", download() ? "yes" : "no");
}

static void both_sides_count()
{
    int *count;
    CHECK(cudaMallocManaged(&count, sizeof *count));
    *count = 0;
    count_everywhere<<<4, N>>>(count);
    for (int i = 0; i < 1000; i++)
        __sync_fetch_and_add(count, 1);
    CHECK(cudaDeviceSynchronize());
    printf("counted by both: %d\n", *count);
    CHECK(cudaFree(count));
}

static void host_polls()
{
    cudaEvent_t done;
    CHECK(cudaEventCreate(&done));
    fill<<<1, N, 0, first>>>(device, 5);
    CHECK(cudaMemcpyAsync(pinned, device, N * sizeof(int), cudaMemcpyDeviceToHost, first));
    CHECK(cudaEventRecord(done, first));
    while (cudaEventQuery(done) == cudaErrorNotReady)
        continue;
    printf("after polling: %d\n", pinned[N - 1]);
}

static std::mutex lock;
static std::atomic<int> gate, finished;
static std::thread::id ran_on;

static void CUDART_CB take_lock(void *)
{
    std::lock_guard<std::mutex> held(lock);
    ran_on = std::this_thread::get_id();
    pinned[0] += 1;
}

static void CUDART_CB await_gate(void *)
{
    while (!gate)
        std::this_thread::yield();
}

static void CUDART_CB announce(void *)
{
    finished = 1;
}

static void host_functions()
{
    {
        std::lock_guard<std::mutex> held(lock);
        fill<<<1, N, 0, first>>>(pinned, 1);
        CHECK(cudaLaunchHostFunc(first, take_lock, NULL));
        add<<<1, N, 0, first>>>(pinned, 10);
    }
    CHECK(cudaStreamSynchronize(first));
    printf("in order: %d, on a thread of its own: %d\n", pinned[0],
           ran_on != std::this_thread::get_id());

    // The upload has to wait, and its source is the program's again when the call returns.
    std::vector<int> source(N, 3);
    CHECK(cudaLaunchHostFunc(first, await_gate, NULL));
    CHECK(cudaMemcpyAsync(device, source.data(), N * sizeof(int), cudaMemcpyHostToDevice, first));
    source.assign(N, 4);
    CHECK(cudaMemcpyAsync(pinned, device, N * sizeof(int), cudaMemcpyDeviceToHost, first));
    CHECK(cudaLaunchHostFunc(first, announce, NULL));
    printf("behind a gate: %s\n", cudaGetErrorName(cudaStreamQuery(first)));
    gate = 1;
    while (!finished)
        std::this_thread::yield();
    printf("told by a host function: %d\n", pinned[N - 1]);
}

static void many_launches()
{
    fill<<<1, N>>>(device, 0);
    for (int i = 0; i < 3000; i++)
        add<<<1, N>>>(device, i % 7);
    add<<<1, N>>>(pinned, 1);
    printf("after many launches: %d", download());
    printf(" and %d\n", pinned[0]);
}

int main()
{
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaMalloc(&device, N * sizeof(int)));
    CHECK(cudaMallocHost(&pinned, N * sizeof(int)));
    kernel_waits_for_host();
    kernel_waits_for_later_kernel();
    kernel_converses();
    kernel_runs_until_told();
    both_sides_count();
    host_polls();
    host_functions();
    many_launches();
}
