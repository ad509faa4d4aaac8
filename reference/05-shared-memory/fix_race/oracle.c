enum { CELLS = 128 };

static void spread_heat(const float *in, float *out, int rings, int steps)
{
    for (int ring = 0; ring < rings; ring++) {
        double cells[2][CELLS];
        for (int i = 0; i < CELLS; i++)
            cells[0][i] = in[ring * CELLS + i];
        for (int step = 0; step < steps; step++) {
            const double *old = cells[step % 2];
            for (int i = 0; i < CELLS; i++)
                cells[(step + 1) % 2][i] =
                    (old[(i + CELLS - 1) % CELLS] + 2 * old[i] + old[(i + 1) % CELLS]) / 4;
        }
        for (int i = 0; i < CELLS; i++)
            out[ring * CELLS + i] = (float)cells[steps % 2][i];
    }
}
