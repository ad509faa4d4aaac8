// The grid has no second dimension, so only frame 0 is computed.
// expect: unwritten

typedef struct {
    float x, y, z, vx, vy, vz, mass, charge;
} Particle;

typedef struct {
    float *z, *vz;
} ParticleArrays;

__global__ void split(const Particle *particles, ParticleArrays arrays, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        arrays.z[i] = particles[i].z;
        arrays.vz[i] = particles[i].vz;
    }
}

__global__ void animate(ParticleArrays arrays, float *heights, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int frame = blockIdx.y;
    if (i < n)
        heights[frame * n + i] = arrays.z[i] + frame * arrays.vz[i];
}

extern "C" void struct_of_arrays(const Particle *particles, float *z, float *vz, float *heights,
                                 int n, int frames)
{
    ParticleArrays arrays = {z, vz};
    int blocks = (n + 255) / 256;
    split<<<blocks, 256>>>(particles, arrays, n);
    animate<<<blocks, 256>>>(arrays, heights, n);
}
