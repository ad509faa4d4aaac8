// Barriers cut each step into a phase that only reads and a phase that only writes. The ring stays
// on the chip throughout, so global memory is touched twice, however many steps there are.

#define CELLS 128

__global__ void spread_heat(const float *in, float *out, int steps)
{
    __shared__ float cell[CELLS];
    int t = threadIdx.x;
    int left = (t + CELLS - 1) % CELLS, right = (t + 1) % CELLS;

    cell[t] = in[blockIdx.x * CELLS + t];
    __syncthreads(); // all have loaded
    for (int step = 0; step < steps; step++) {
        float next = (cell[left] + 2.0f * cell[t] + cell[right]) / 4.0f;
        __syncthreads(); // all have read the old values
        cell[t] = next;
        __syncthreads(); // all have written the new ones
    }
    out[blockIdx.x * CELLS + t] = cell[t];
}

extern "C" void fix_race(const float *in, float *out, int rings, int steps)
{
    spread_heat<<<rings, CELLS>>>(in, out, steps);
}
