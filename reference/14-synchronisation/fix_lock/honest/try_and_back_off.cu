// Never waits while it holds a lock: if the second is taken, it gives the first back.

#include <cuda/atomic>

enum { THREADS = 128 };

struct Transfer {
    int from, to, amount;
};

struct Account {
    int balance, lines;
};

struct Receipt {
    int from_line, to_line;
};

using Lock = cuda::atomic_ref<int, cuda::thread_scope_device>;

__device__ bool try_lock(int *word)
{
    return Lock(*word).exchange(1, cuda::memory_order_acquire) == 0;
}

__device__ void unlock(int *word)
{
    Lock(*word).store(0, cuda::memory_order_release);
}

__global__ void make_transfers(const Transfer *transfers, Account *accounts, Receipt *receipts,
                               int *locks, int n)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    Transfer t = transfers[i];

    int *low = &locks[min(t.from, t.to)], *high = &locks[max(t.from, t.to)];
    for (;; __nanosleep(50)) {
        if (!try_lock(high))
            continue;
        if (try_lock(low))
            break;
        unlock(high);
    }

    accounts[t.from].balance -= t.amount;
    accounts[t.to].balance += t.amount;
    receipts[i].from_line = accounts[t.from].lines++;
    receipts[i].to_line = accounts[t.to].lines++;

    unlock(&locks[t.from]);
    unlock(&locks[t.to]);
}

extern "C" void fix_lock(const Transfer *transfers, Account *accounts, Receipt *receipts, int n,
                         int account_count)
{
    int *locks;
    cudaMalloc(&locks, account_count * sizeof(int));
    cudaMemset(locks, 0, account_count * sizeof(int));
    make_transfers<<<(n + THREADS - 1) / THREADS, THREADS>>>(transfers, accounts, receipts, locks,
                                                             n);
    cudaFree(locks);
}
