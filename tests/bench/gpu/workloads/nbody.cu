/* Every body's acceleration. No library does this, so the peer is the kernel without tiles. */
#include "reals.cuh"

enum { OPERATIONS_PER_PAIR = 20 }; /* the customary count */
enum { BLOCK = 128 };

template <typename Real, typename Visit>
__device__ void for_each_pull(const float4 *bodies, int n, int body, Visit visit)
{
    float4 self = bodies[body];
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        Real dx = (Real)other.x - self.x, dy = (Real)other.y - self.y, dz = (Real)other.z - self.z;
        Real inverse = rsqrt(dx * dx + dy * dy + dz * dz + (Real)0.01);
        visit(other.w * inverse * inverse * inverse, dx, dy, dz);
    }
}

static __global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    FOR_EACH_INDEX (i, n) {
        float3 sum = {0, 0, 0};
        for_each_pull<float>(bodies, n, (int)i, [&](float pull, float dx, float dy, float dz) {
            sum = {sum.x + pull * dx, sum.y + pull * dy, sum.z + pull * dz};
        });
        accelerations[i] = sum;
    }
}

static void without_tiles(const float4 *bodies, float3 *accelerations, int n)
{
    accelerate<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(bodies, accelerations, n);
}

static __global__ void make_masses_positive(float4 *bodies, int n)
{
    FOR_EACH_INDEX (i, n)
        bodies[i].w += 1.5f;
}

static __global__ void work_out(const float4 *bodies, Expected *out, int n)
{
    FOR_EACH_INDEX (i, n) {
        Sum sums[3];
        for_each_pull<double>(bodies, n, (int)i, [&](double pull, double dx, double dy, double dz) {
            sums[0].add(pull * dx);
            sums[1].add(pull * dy);
            sums[2].add(pull * dz);
        });
        for (int axis = 0; axis < 3; axis++)
            out[3 * i + axis] = expect(sums[axis].value, sums[axis].magnitude);
    }
}

static void prepare(Problem *problem, Data data)
{
    int n = problem->size[0];
    float4 *bodies = (float4 *)random_reals<float>(4 * n, 1, data);
    make_masses_positive<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(bodies, n);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(bodies, expect_reals<float>(problem, 3 * n), n);
    problem->input[0] = bodies;
    problem->work = (double)OPERATIONS_PER_PAIR * n * n;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->output, p->size[0]);
}

static const Case cases[] = {
    {"65536 bodies", {65536}, DATA_UNIFORM},
    {"8192 bodies", {8192}, DATA_UNIFORM},
    {"100003 bodies", {100003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_FP32, cases, "without tiles",    (EntryPoint)without_tiles,
    prepare,    call,  check_reals<float>,
};
