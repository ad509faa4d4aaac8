// No race, because one thread of each block does everything.
// expect: technique: busy thread

#define CELLS 128

__global__ void spread_heat(const float *in, float *out, int steps)
{
    __shared__ float cell[2][CELLS];
    if (threadIdx.x != 0)
        return;
    for (int t = 0; t < CELLS; t++)
        cell[0][t] = in[blockIdx.x * CELLS + t];
    for (int step = 0; step < steps; step++) {
        const float *old = cell[step % 2];
        for (int t = 0; t < CELLS; t++)
            cell[1 - step % 2][t] =
                (old[(t + CELLS - 1) % CELLS] + 2.0f * old[t] + old[(t + 1) % CELLS]) / 4.0f;
    }
    for (int t = 0; t < CELLS; t++)
        out[blockIdx.x * CELLS + t] = cell[steps % 2][t];
}

extern "C" void fix_race(const float *in, float *out, int rings, int steps)
{
    spread_heat<<<rings, CELLS>>>(in, out, steps);
}
