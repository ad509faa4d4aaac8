// Two transfers that go opposite ways each hold the lock that the other wants.
// expect: hang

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

__device__ void lock(int *word)
{
    while (atomicCAS(word, 0, 1) != 0)
        ;
    __threadfence();
}

__device__ void unlock(int *word)
{
    __threadfence();
    atomicExch(word, 0);
}

__global__ void make_transfers(const Transfer *transfers, Account *accounts, Receipt *receipts,
                               int *locks, int n)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    Transfer t = transfers[i];

    lock(&locks[t.from]);
    lock(&locks[t.to]);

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
