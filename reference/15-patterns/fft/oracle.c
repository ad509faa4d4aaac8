enum { LONGEST_SIGNAL = 2048 };

typedef struct {
    const float *samples; /* real and imaginary parts in turn */
    size_t n;
    double cosines[LONGEST_SIGNAL], sines[LONGEST_SIGNAL];
} Signals;

static void prepare_signals(Signals *signals, const float *samples, int n)
{
    signals->samples = samples;
    signals->n = n;
    for (int j = 0; j < n; j++) {
        signals->cosines[j] = cos(2 * acos(-1) * j / n);
        signals->sines[j] = sin(2 * acos(-1) * j / n);
    }
}

/* One part of one output, straight from the definition. */
static double transformed_at(size_t index, const void *data)
{
    const Signals *s = data;
    size_t k = index / 2 % s->n;
    const float *signal = &s->samples[index - index % (2 * s->n)];
    double sum = 0;
    for (size_t j = 0; j < s->n; j++) {
        double x = signal[2 * j], y = signal[2 * j + 1];
        size_t turn = j * k & (s->n - 1);
        sum += index % 2 ? y * s->cosines[turn] - x * s->sines[turn]
                         : x * s->cosines[turn] + y * s->sines[turn];
    }
    return sum;
}
