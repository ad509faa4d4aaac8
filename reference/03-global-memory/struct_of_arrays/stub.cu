// Split structs into arrays, and work on those. The lesson is in README.md.

typedef struct {
    float x, y, z, vx, vy, vz, mass, charge;
} Particle;

typedef struct {
    float *z, *vz;
} ParticleArrays;

__global__ void split(const Particle *particles, ParticleArrays arrays, int n)
{
    // TODO: copy one particle's z and vz into the arrays.
}

__global__ void animate(ParticleArrays arrays, float *heights, int n)
{
    // TODO: compute one particle's height in one frame.
}

extern "C" void struct_of_arrays(const Particle *particles, float *z, float *vz, float *heights,
                                 int n, int frames)
{
    // TODO: put z and vz in a ParticleArrays, then launch split and animate.
}
