// Right, but each thread loads every body for itself.
// expect: technique: per pair

#define SOFTENING 0.01f
#define BLOCK 128

__global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    const float4 massless = {0.0f, 0.0f, 0.0f, 0.0f};

    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = i < n ? bodies[i] : massless;
    float3 sum = {0.0f, 0.0f, 0.0f};

    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float pull = other.w * inverse * inverse * inverse;
        sum.x += pull * dx;
        sum.y += pull * dy;
        sum.z += pull * dz;
    }
    if (i < n)
        accelerations[i] = sum;
}

extern "C" void nbody(const float4 *bodies, float3 *accelerations, int n)
{
    accelerate<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(bodies, accelerations, n);
}
