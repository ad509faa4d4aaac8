// Right, but every frame goes back to the structs.
// expect: technique: sectors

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

__global__ void animate(const Particle *particles, float *heights, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int frame = blockIdx.y;
    if (i < n)
        heights[frame * n + i] = particles[i].z + frame * particles[i].vz;
}

extern "C" void struct_of_arrays(const Particle *particles, float *z, float *vz, float *heights,
                                 int n, int frames)
{
    ParticleArrays arrays = {z, vz};
    int blocks = (n + 255) / 256;
    split<<<blocks, 256>>>(particles, arrays, n);
    animate<<<dim3(blocks, frames), 256>>>(particles, heights, n);
}
