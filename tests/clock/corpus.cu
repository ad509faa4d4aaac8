/* corpus RUNS [PREFIX]: prints the median of RUNS timings of each case whose name has the prefix.
 */
#include "corpus.cuh"

#include <algorithm>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUPS = 128, MAX_RUNS = 101 };
static const float MILLISECONDS_PER_CASE = 60;

const float *X, *Y;
const unsigned *BITS;
float *Z;

static void (*groups[MAX_GROUPS])(void);
static int group_count, runs;
static const char *prefix;
static cudaEvent_t start, stop;

Group::Group(void (*cases)(void))
{
    groups[group_count++] = cases;
}

const char *named(const char *format, ...)
{
    static char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return name;
}

bool is_wanted(const char *name)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

void print_time(const char *name, double microseconds)
{
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(error));
    else
        printf("%s\t%.2f\n", name, microseconds);
    fflush(stdout);
}

static float milliseconds_of(Work work)
{
    float milliseconds = 0;
    cudaEventRecord(start);
    work.run(work.closure);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    return milliseconds;
}

void time_work(const char *name, Work work)
{
    if (!is_wanted(name))
        return;
    float times[MAX_RUNS], spent = 0;
    int count = 0;
    milliseconds_of(work);
    for (; count < runs && (count < 3 || spent < MILLISECONDS_PER_CASE); count++)
        spent += times[count] = milliseconds_of(work);
    std::sort(times, times + count);
    print_time(name, 1000.0 * times[count / 2]);
}

static const float *random_floats(unsigned seed)
{
    const float *period = device_array<float>(
        4 * M, [&](size_t i) { return (float)(int)mix((unsigned)i + seed) * 0x1p-31f; });
    float *all;
    cudaMalloc(&all, FLOATS * sizeof(float));
    for (size_t at = 0; at < FLOATS; at += 4 * M)
        cudaMemcpy(all + at, period, 4 * M * sizeof(float), cudaMemcpyDeviceToDevice);
    return all;
}

int main(int argc, char **argv)
{
    runs = argc > 1 ? atoi(argv[1]) : 0;
    if (runs < 1 || runs > MAX_RUNS) {
        fprintf(stderr, "usage: corpus RUNS [PREFIX], with 1 to %d runs\n", MAX_RUNS);
        return 2;
    }
    prefix = argc > 2 ? argv[2] : "";
    X = random_floats(1U << 28);
    Y = random_floats(1U << 29);
    BITS = device_array<unsigned>(WORDS, [](size_t i) { return mix((unsigned)i); });
    cudaMalloc(&Z, FLOATS * sizeof(float));
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (int i = 0; i < group_count; i++)
        groups[i]();
    return cudaDeviceSynchronize() != cudaSuccess;
}
