// A cell may be overwritten while a neighbour still needs its old value.
// expect: race

#define CELLS 128

__global__ void spread_heat(const float *in, float *out, int steps)
{
    __shared__ float cell[CELLS];
    int t = threadIdx.x;
    int left = (t + CELLS - 1) % CELLS, right = (t + 1) % CELLS;

    cell[t] = in[blockIdx.x * CELLS + t];
    __syncthreads();
    for (int step = 0; step < steps; step++) {
        float next = (cell[left] + 2.0f * cell[t] + cell[right]) / 4.0f;
        cell[t] = next;
        __syncthreads();
    }
    out[blockIdx.x * CELLS + t] = cell[t];
}

extern "C" void fix_race(const float *in, float *out, int rings, int steps)
{
    spread_heat<<<rings, CELLS>>>(in, out, steps);
}
