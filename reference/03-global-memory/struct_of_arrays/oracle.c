enum { FIELD_Z = 2, FIELD_VZ = 5, FIELDS = 8 }; /* a Particle, as floats */

static void struct_of_arrays(const float *particles, float *z, float *vz, float *heights, int n,
                             int frames)
{
    for (int i = 0; i < n; i++) {
        z[i] = particles[i * FIELDS + FIELD_Z];
        vz[i] = particles[i * FIELDS + FIELD_VZ];
        for (int frame = 0; frame < frames; frame++)
            heights[frame * n + i] = (float)(z[i] + (double)frame * vz[i]);
    }
}
