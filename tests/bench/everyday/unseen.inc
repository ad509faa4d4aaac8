/* Kernels that were written after the tuning, and that it has never taken into account. */

KERNEL(scale_and_clamp, double, double, double)
{
    for (int i = BLOCK_X * WIDTH + THREAD_X; i < n; i += BLOCKS * WIDTH) {
        double scaled = 1.5 * a[i] - 0.25;
        c[i] = scaled < 0 ? 0 : scaled > 1 ? 1 : scaled;
    }
}

KERNEL(grey_bytes, uchar, uchar, uchar)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        c[i] = (uchar)(0.21f * a[3 * i] + 0.72f * a[3 * i + 1] + 0.07f * a[3 * i + 2]);
}

KERNEL(heat_3d, float, float, float)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y, plane = n * n;
    if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1)
        return;
    for (int at = plane + y * n + x; at < (n - 1) * plane; at += plane)
        c[at] = 0.4f * a[at] + 0.1f * (a[at - 1] + a[at + 1] + a[at - n] + a[at + n] +
                                       a[at - plane] + a[at + plane]);
}

KERNEL(filter_31_taps, float, float, float)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i + 31 > n)
        return;
    float sum = 0;
    for (int k = 0; k < 31; k++)
        sum += a[i + k] * b[k];
    c[i] = sum;
}

KERNEL(product_by_transpose, int, int, int)
{
    int col = BLOCK_X * WIDTH + THREAD_X, row = BLOCK_Y * HEIGHT + THREAD_Y, sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[col * n + k];
    c[row * n + col] = sum;
}

KERNEL(shortest_paths_tiled, float, float, float)
{
    SHARED float from[16][17], to[16][17];
    int x = THREAD_X, y = THREAD_Y, col = BLOCK_X * 16 + x, row = BLOCK_Y * 16 + y;
    float least = 1e9f;
    for (int start = 0; start < n; start += 16) {
        from[y][x] = a[row * n + start + x];
        to[y][x] = b[(start + y) * n + col];
        BARRIER;
        for (int k = 0; k < 16; k++)
            least = fmin(least, from[y][k] + to[k][x]);
        BARRIER;
    }
    c[row * n + col] = least;
}

KERNEL(fourier_sums, float, float, float)
{
    int k = BLOCK_X * WIDTH + THREAD_X;
    float sum = 0;
    for (int t = 0; t < n; t++)
        sum += a[t] * (1 + SIN(6.2831853f * (k * t % n) / n));
    c[k] = sum;
}

KERNEL(gelu, float, float, float)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    float x = 4 * a[i] - 1;
    c[i] = x / (1 + EXP(-1.5957691f * (x + 0.044715f * x * x * x)));
}

KERNEL(darts, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X, hits = 0;
    unsigned state = a[i] * 40503u + i + 1;
    for (int k = 0; k < 100; k++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        unsigned x = state >> 17, y = state & 32767;
        if (x * x + y * y < 1u << 30)
            hits++;
    }
    c[i] = hits;
}

KERNEL(count_primes, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X, number = 2 * i + 3, divisor = 3;
    while (divisor * divisor <= number && number % divisor != 0)
        divisor += 2;
    if (divisor * divisor > number)
        ATOMIC_ADD(&c[number % 10], 1);
}

KERNEL(dot_product, double, double, double)
{
    SHARED double sums[512];
    int t = THREAD_X;
    double sum = 0;
    for (int i = BLOCK_X * WIDTH + t; i < n; i += BLOCKS * WIDTH)
        sum += a[i] * b[i];
    sums[t] = sum;
    BARRIER;
    for (int step = 1; step < WIDTH; step *= 2) {
        if (t % (2 * step) == 0)
            sums[t] += sums[t + step];
        BARRIER;
    }
    if (t == 0)
        c[BLOCK_X] = sums[0];
}

KERNEL(odd_even_sort, float, float, float)
{
    SHARED float keys[128];
    int t = THREAD_X, start = BLOCK_X * 128;
    keys[t] = a[start + t];
    keys[t + 64] = a[start + t + 64];
    for (int round = 0; round < 128; round++) {
        BARRIER;
        int at = 2 * t + round % 2;
        if (at < 127 && keys[at] > keys[at + 1]) {
            float kept = keys[at];
            keys[at] = keys[at + 1];
            keys[at + 1] = kept;
        }
    }
    BARRIER;
    c[start + t] = keys[t];
    c[start + t + 64] = keys[t + 64];
}

KERNEL(binary_search, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X, wanted = a[i] * 1024 + b[i], low = 0, high = 65536;
    while (low < high) {
        int middle = (low + high) / 2;
        if (middle * 16 + (b[middle] & 15) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    c[i] = low;
}

KERNEL(histogram_global, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        ATOMIC_ADD(&c[a[i]], 1);
}
