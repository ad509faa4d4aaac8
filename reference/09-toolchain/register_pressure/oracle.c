#include <stdbool.h>

enum { SAMPLES = 64, KEEP = 4 };

static void register_pressure(const float *samples, float *top, int n)
{
    for (int sensor = 0; sensor < n; sensor++) {
        bool taken[SAMPLES] = {false};
        for (int rank = 0; rank < KEEP; rank++) {
            int at = -1;
            for (int s = 0; s < SAMPLES; s++)
                if (!taken[s] && (at < 0 || samples[s * n + sensor] > samples[at * n + sensor]))
                    at = s;
            taken[at] = true;
            top[rank * n + sensor] = samples[at * n + sensor];
        }
    }
}
