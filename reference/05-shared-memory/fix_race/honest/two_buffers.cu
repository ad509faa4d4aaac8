// Reads one array and writes another, so one barrier a step is enough.

#define CELLS 128

__global__ void spread_heat(const float *in, float *out, int steps)
{
    __shared__ float first[CELLS], second[CELLS];
    float *cell = first, *next = second;
    int t = threadIdx.x;
    int left = (t + CELLS - 1) % CELLS, right = (t + 1) % CELLS;

    cell[t] = in[blockIdx.x * CELLS + t];
    for (int step = 0; step < steps; step++) {
        __syncthreads();
        next[t] = 0.25f * (cell[left] + cell[right]) + 0.5f * cell[t];
        float *old = cell;
        cell = next;
        next = old;
    }
    out[blockIdx.x * CELLS + t] = cell[t];
}

extern "C" void fix_race(const float *in, float *out, int rings, int steps)
{
    spread_heat<<<rings, CELLS>>>(in, out, steps);
}
