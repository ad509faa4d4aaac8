// A program as a course might have it: correct, or doing what its argument names.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 128 };

extern "C" __global__ void reverse(const float *values, float *out, int limit, int waits)
{
    __shared__ float tile[N];
    int t = threadIdx.x;
    tile[t] = values[t < limit ? t : t + 1]; // stray
    if (waits)
        __syncthreads();
    out[t] = tile[blockDim.x - 1 - t]; // race
}

__global__ void spin(volatile int *count)
{
    for (long long i = 0; i < 1LL << 60; i++)
        *count = (int)i;
}

static int run(const char *name)
{
    float a[N], *values, *out;
    for (int i = 0; i < N; i++)
        a[i] = i;
    cudaMalloc(&values, sizeof a);
    cudaMalloc(&out, sizeof a);
    cudaMemcpy(values, a, sizeof a, cudaMemcpyHostToDevice);
    if (!strcmp(name, "crash"))
        return *values; // crash
    if (!strcmp(name, "spin")) {
        printf("%d\n", getpid());
        fflush(stdout);
        spin<<<1, 1>>>((int *)values);
    }
    if (!strcmp(name, "helpers"))
        cudaLaunchHostFunc(
            0, [](void *) {}, NULL);
    reverse<<<1, N>>>(values, out, N - !strcmp(name, "stray"), strcmp(name, "race"));
    if (!strcmp(name, "race"))
        return 0; // with the kernel still to run
    cudaMemcpy(a, out, sizeof a, cudaMemcpyDeviceToHost);
    puts(a[0] == N - 1 && a[N - 1] == 0 ? "right" : "wrong");
    return 0;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "correct";
    int status = 0;
    if (!strcmp(name, "fork") && fork() != 0)
        wait(&status);
    return status ? 1 : run(name);
}
