/* The Fourier transforms of many short complex signals. */
#include "reals.cuh"

#ifdef HAVE_CUFFT
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

static cufftHandle plan;

static void require_fft(cufftResult result)
{
    if (result == CUFFT_SUCCESS)
        return;
    fprintf(stderr, "warpschool: cuFFT: error %d\n", (int)result);
    exit(2);
}

static void plan_for(int n, int batch)
{
    if (plan)
        require_fft(cufftDestroy(plan));
    require_fft(cufftPlan1d(&plan, n, CUFFT_C2C, batch));
}

static void cufft(const float2 *in, float2 *out, int, int)
{
    require_fft(cufftExecC2C(plan, (float2 *)in, out, CUFFT_FORWARD));
}
#define PEER "cuFFT", (EntryPoint)cufft
#else
static void plan_for(int, int)
{
}
#define PEER "device copy", device_copy
#endif

/* Straight from the definition, with a block for each signal. */
static __global__ void transform_slowly(const float2 *in, Expected *out, int n)
{
    extern __shared__ float2 turns[];
    for (int j = threadIdx.x; j < n; j += blockDim.x)
        sincospif(-2.0f * j / n, &turns[j].y, &turns[j].x);
    __syncthreads();

    size_t start = (size_t)blockIdx.x * n;
    for (int k = threadIdx.x; k < n; k += blockDim.x) {
        float2 sum = {0, 0};
        for (int j = 0; j < n; j++) {
            float2 x = in[start + j], w = turns[j * k & (n - 1)];
            sum.x += x.x * w.x - x.y * w.y;
            sum.y += x.x * w.y + x.y * w.x;
        }
        out[2 * (start + k)] = expect(sum.x, sqrtf(n));
        out[2 * (start + k) + 1] = expect(sum.y, sqrtf(n));
    }
}

static void prepare(Problem *problem, Data data)
{
    int n = problem->size[0], batch = problem->size[1];
    size_t parts = (size_t)2 * n * batch;
    float2 *in = (float2 *)random_reals<float>(parts, 1, data);
    set_inputs(problem, in);
    transform_slowly<<<batch, SWEEP_THREADS, n * sizeof(float2)>>>(
        in, expect_reals<float>(problem, parts), n);
    plan_for(n, batch);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    call_with(entry, (const float2 *)problem->input[0], (float2 *)problem->output, problem->size[0],
              problem->size[1]);
}

static const Case cases[] = {
    {"65536 signals of 1024", {1024, 65536}, DATA_UNIFORM},
    {"1024 signals of 1024", {1024, 1024}, DATA_UNIFORM},
    {"10^6 signals of 64", {64, 1000000}, DATA_UNIFORM},
    {"30011 signals of 2048", {2048, 30011}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, PEER, prepare, call, check_reals<float>};
