// Every lane of a warp competes for the same lock, first in shared and then in global memory.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

static int failures = 0;
static void expect(bool ok, const char *what)
{
    if (!ok) {
        printf("MISMATCH: %s\n", what);
        failures++;
    }
}

template <class T> struct DeviceArray {
    T *p;
    size_t n;
    explicit DeviceArray(size_t count) : n(count)
    {
        CHECK(cudaMalloc(&p, n * sizeof(T)));
    }
    explicit DeviceArray(const std::vector<T> &v) : DeviceArray(v.size())
    {
        CHECK(cudaMemcpy(p, v.data(), n * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        CHECK(cudaFree(p));
    }
    std::vector<T> read() const
    {
        CHECK(cudaGetLastError());
        std::vector<T> v(n);
        CHECK(cudaMemcpy(v.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
        return v;
    }
};

struct Account {
    int lock, visits, balance;
};

__global__ void deposit(Account *bank, int *blockTotals)
{
    __shared__ int lock, total;
    int amount = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();

    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    total += amount;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    if (threadIdx.x == 0)
        blockTotals[blockIdx.x] = total;

    while (atomicCAS(&bank->lock, 0, 1) != 0) {
    }
    __threadfence();
    bank->visits += 1;
    bank->balance += amount;
    __threadfence();
    atomicExch(&bank->lock, 0);
}

int main()
{
    DeviceArray<Account> bank(std::vector<Account>(1));
    DeviceArray<int> blockTotals(2);
    deposit<<<2, 32>>>(bank.p, blockTotals.p);
    Account a = bank.read()[0];
    auto totals = blockTotals.read();
    expect(totals[0] == 496 && totals[1] == 1520, "shared lock");
    expect(a.lock == 0 && a.visits == 64 && a.balance == 2016, "global lock");
    printf("blocks %d %d, visits %d, balance %d\n", totals[0], totals[1], a.visits, a.balance);
    return failures != 0;
}
