/* The kernels that the simulator's speed was tuned on. Each is CUDA C and OpenCL C at once. */

KERNEL(vector_add, float, float, float)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        c[i] = a[i] + b[i];
}

KERNEL(saxpy_in_place, float, float, float)
{
    for (int i = BLOCK_X * WIDTH + THREAD_X; i < n; i += BLOCKS * WIDTH)
        c[i] = 0.5f * a[i] + c[i];
}

KERNEL(stencil_5_point, float, float, float)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        c[y * n + x] =
            0.25f * (a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] + a[(y + 1) * n + x]);
}

KERNEL(matmul_naive, float, float, float)
{
    int col = BLOCK_X * WIDTH + THREAD_X, row = BLOCK_Y * HEIGHT + THREAD_Y;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

KERNEL(matmul_tiled_int, int, int, int)
{
    SHARED int left[16][16], right[16][16];
    int x = THREAD_X, y = THREAD_Y, col = BLOCK_X * 16 + x, row = BLOCK_Y * 16 + y, sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + col];
        BARRIER;
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        BARRIER;
    }
    c[row * n + col] = sum;
}

KERNEL(matmul_register_tiles, float, float, float)
{
    SHARED float left[64][8], right[8][64];
    int t = THREAD_X, x = t % 16 * 4, y = t / 16 * 4, top = BLOCK_Y * 64, side = BLOCK_X * 64;
    float sums[4][4] = {{0}};
    for (int start = 0; start < n; start += 8) {
        for (int i = t; i < 512; i += 256) {
            left[i / 8][i % 8] = a[(top + i / 8) * n + start + i % 8];
            right[i / 64][i % 64] = b[(start + i / 64) * n + side + i % 64];
        }
        BARRIER;
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += left[y + i][k] * right[k][x + j];
        BARRIER;
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(top + y + i) * n + side + x + j] = sums[i][j];
}

KERNEL(transpose_padded, float, float, float)
{
    SHARED float tile[32][33];
    for (int y = THREAD_Y; y < 32; y += 8)
        tile[y][THREAD_X] = a[(BLOCK_Y * 32 + y) * n + BLOCK_X * 32 + THREAD_X];
    BARRIER;
    for (int y = THREAD_Y; y < 32; y += 8)
        c[(BLOCK_X * 32 + y) * n + BLOCK_Y * 32 + THREAD_X] = tile[THREAD_X][y];
}

KERNEL(mandelbrot, float, float, int)
{
    int x = BLOCK_X * WIDTH + THREAD_X, y = BLOCK_Y * HEIGHT + THREAD_Y, steps = 0;
    float cr = 3.0f * x / n - 2, ci = 2.0f * y / n - 1, r = 0, i = 0;
    while (steps < 200 && r * r + i * i < 4) {
        float next = r * r - i * i + cr;
        i = 2 * r * i + ci;
        r = next;
        steps++;
    }
    c[y * n + x] = steps;
}

KERNEL(transcendental, float, float, float)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    float sum = 0;
    for (int k = 1; k <= 8; k++)
        sum += EXP(-a[i] * k) * SIN(b[i] * k) + LOG(1 + a[i] * k);
    c[i] = sum;
}

KERNEL(reduce_tree, float, float, float)
{
    SHARED float sums[256];
    int t = THREAD_X, i = BLOCK_X * 256 + t;
    sums[t] = i < n ? a[i] : 0;
    BARRIER;
    for (int step = WIDTH / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        BARRIER;
    }
    if (t == 0)
        c[BLOCK_X] = sums[0];
}

KERNEL(scan_doubling, int, int, int)
{
    SHARED int sums[256];
    int t = THREAD_X;
    sums[t] = a[BLOCK_X * 256 + t];
    for (int step = 1; step < 256; step *= 2) {
        BARRIER;
        int earlier = t >= step ? sums[t - step] : 0;
        BARRIER;
        sums[t] += earlier;
    }
    c[BLOCK_X * 256 + t] = sums[t];
}

KERNEL(bitonic_sort, int, int, int)
{
    SHARED int keys[256];
    int t = THREAD_X;
    keys[t] = a[BLOCK_X * 256 + t];
    BARRIER;
    for (int size = 2; size <= 256; size *= 2) {
        for (int step = size / 2; step > 0; step /= 2) {
            int other = t ^ step;
            if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
                int kept = keys[t];
                keys[t] = keys[other];
                keys[other] = kept;
            }
            BARRIER;
        }
    }
    c[BLOCK_X * 256 + t] = keys[t];
}

KERNEL(gather_double, int, double, double)
{
    int i = BLOCK_X * WIDTH + THREAD_X;
    if (i < n)
        c[i] = 2 * b[(a[i] * 1021u + i * 7u) % n] + 1;
}

KERNEL(histogram_shared, int, int, int)
{
    SHARED int counts[256];
    counts[THREAD_X] = 0;
    BARRIER;
    for (int i = BLOCK_X * WIDTH + THREAD_X; i < n; i += BLOCKS * WIDTH)
        ATOMIC_ADD(&counts[a[i] & 255], 1);
    BARRIER;
    ATOMIC_ADD(&c[THREAD_X], counts[THREAD_X]);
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

KERNEL(count_primes, int, int, int)
{
    int i = BLOCK_X * WIDTH + THREAD_X, number = 2 * i + 3, divisor = 3;
    while (divisor * divisor <= number && number % divisor != 0)
        divisor += 2;
    if (divisor * divisor > number)
        ATOMIC_ADD(&c[number % 10], 1);
}
