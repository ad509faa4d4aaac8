// Gravity between all pairs. The lesson is in README.md.

#define SOFTENING 0.01f

__global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    // TODO: a thread for each body; the others pass through shared memory, tile by tile.
}

extern "C" void nbody(const float4 *bodies, float3 *accelerations, int n)
{
    // TODO: launch.
}
