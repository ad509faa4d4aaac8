/* Kernels that were written after the tuning, and that it has never taken into account. */

KERNEL(interpolate, double, double, double)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        c[i] = a[i] + 0.3 * (b[i] - a[i]);
}

KERNEL(threshold_bytes, uchar, uchar, uchar)
{
    int at = (BLOCK_Y * HEIGHT + THREAD_Y) * n + BLOCK_X * WIDTH + THREAD_X;
    c[at] = a[at] > b[at] ? 255 : 0;
}

KERNEL(reverse_array, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    c[n - 1 - i] = a[i];
}

KERNEL(life, uchar, uchar, uchar)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y, alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += a[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    c[y * n + x] = alive == 3 || (alive == 4 && (a[y * n + x] & 1));
}

KERNEL(edges_clamped, float, float, float)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y;
    int left = max(x - 1, 0), right = min(x + 1, n - 1), up = max(y - 1, 0) * n,
        down = min(y + 1, n - 1) * n;
    float across = a[up + right] + 2 * a[y * n + right] + a[down + right] - a[up + left] -
                   2 * a[y * n + left] - a[down + left];
    float along = a[down + left] + 2 * a[down + x] + a[down + right] - a[up + left] -
                  2 * a[up + x] - a[up + right];
    c[y * n + x] = SQRT(across * across + along * along);
}

KERNEL(matmul_flat_double, double, double, double)
{
    int i = BLOCK_X * WIDTH + THREAD_X, row = i / n, col = i % n;
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[i] = sum;
}

KERNEL(matmul_row_strips, float, float, float)
{
    SHARED float left[32][32], right[32][32];
    int x = THREAD_X, y = THREAD_Y * 4, top = BLOCK_Y * 32, col = BLOCK_X * 32 + x;
    float sums[4] = {0};
    for (int start = 0; start < n; start += 32) {
        for (int i = y; i < y + 4; i++) {
            left[i][x] = a[(top + i) * n + start + x];
            right[i][x] = b[(start + i) * n + col];
        }
        BARRIER;
        for (int k = 0; k < 32; k++)
            for (int i = 0; i < 4; i++)
                sums[i] += left[y + i][k] * right[k][x];
        BARRIER;
    }
    for (int i = 0; i < 4; i++)
        c[(top + y + i) * n + col] = sums[i];
}

KERNEL(softplus, float, float, float)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        c[i] = LOG(1 + EXP(8 * a[i] - 4));
}

KERNEL(potential_grid, float, float, float)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y;
    float potential = 0;
    for (int atom = 0; atom < n; atom++) {
        float dx = x - n * a[3 * atom], dy = y - n * a[3 * atom + 1];
        potential += a[3 * atom + 2] / SQRT(dx * dx + dy * dy + 1);
    }
    c[y * n + x] = potential;
}

KERNEL(newton_roots, double, double, double)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    double cube = 1 + 1000 * a[i], root = cube;
    while (root * root * root - cube > 1e-9)
        root -= (root * root * root - cube) / (3 * root * root);
    c[i] = root;
}

KERNEL(collatz, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X, steps = 0;
    for (long x = i + 1; x != 1; steps++) {
        if (x & 1)
            x = 3 * x + 1;
        else
            x >>= 1;
    }
    c[i] = steps;
}

KERNEL(row_maxima, float, float, float)
{
    SHARED float most[256];
    int t = THREAD_X;
    most[t] = 0;
    for (int k = t; k < n; k += WIDTH)
        most[t] = fmax(most[t], a[BLOCK_X * n + k] * b[k]);
    for (int step = WIDTH / 2; step > 0; step /= 2) {
        BARRIER;
        if (t < step && most[t + step] > most[t])
            most[t] = most[t + step];
    }
    if (t == 0)
        c[BLOCK_X] = most[0];
}

KERNEL(scan_two_buffers, float, float, float)
{
    SHARED float sums[2][512];
    int t = THREAD_X, from = 0;
    sums[0][t] = a[BLOCK_X * 512 + t];
    BARRIER;
    for (int step = 1; step < WIDTH; step *= 2, from = 1 - from) {
        sums[1 - from][t] = t >= step ? sums[from][t] + sums[from][t - step] : sums[from][t];
        BARRIER;
    }
    c[BLOCK_X * 512 + t] = sums[from][t];
}

KERNEL(merge_by_search, int, int, int)
{
    SHARED int keys[2][256];
    int t = THREAD_X, from = 0;
    keys[0][t] = a[BLOCK_X * 256 + t] * 256 + t;
    BARRIER;
    for (int run = 1; run < 256; run *= 2, from = 1 - from) {
        int key = keys[from][t], other = (t ^ run) & -run, below = 0;
        for (int step = run; step > 0; step /= 2)
            if (below + step <= run && keys[from][other + below + step - 1] < key)
                below += step;
        keys[1 - from][(t & -2 * run) + (t & (run - 1)) + below] = key;
        BARRIER;
    }
    c[BLOCK_X * 256 + t] = keys[from][t];
}

KERNEL(embedding_rows, int, float, float)
{
    int token = BLOCK_X * HEIGHT + THREAD_Y, x = THREAD_X;
    c[token * 64 + x] = b[a[token] * 64 + x] + b[65536 + token % 512 * 64 + x];
}

KERNEL(count_bits, int, int, int)
{
    SHARED int counts[11];
    if (THREAD_X < 11)
        counts[THREAD_X] = 0;
    BARRIER;
    for (int i = BLOCK_X * WIDTH + THREAD_X; i < n; i += BLOCKS * WIDTH) {
        int bits = 0;
        for (int rest = a[i]; rest; rest &= rest - 1)
            bits++;
        ATOMIC_ADD(&counts[bits], 1);
    }
    BARRIER;
    if (THREAD_X < 11)
        ATOMIC_ADD(&c[THREAD_X], counts[THREAD_X]);
}
