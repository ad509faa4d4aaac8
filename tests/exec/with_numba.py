"""A Numba program: correct, or with the mistake that its argument names."""

import sys
import time

import numpy as np
from numba import cuda, float32

N, BLOCK = 1000, 128


@cuda.jit
def reverse_blocks(values, out, limit, waits):
    tile = cuda.shared.array(BLOCK, float32)
    i, t = cuda.grid(1), cuda.threadIdx.x
    tile[t] = values[i] if i < limit else 0  # stray
    if waits:
        cuda.syncthreads()
    mirrored = tile[BLOCK - 1 - t]  # race
    twice_swapped = cuda.shfl_xor_sync(-1, cuda.shfl_xor_sync(-1, mirrored, 1), 1)
    if i < out.size:
        out[i] = twice_swapped


@cuda.jit
def rotate_twice(values):
    i, grid = cuda.grid(1), cuda.cg.this_grid()
    for _ in range(2):
        following = values[(i + 1) % values.size]
        grid.sync()
        values[i] = following
        grid.sync()


case = sys.argv[1]
a = np.arange(N, dtype=np.float32)
d_out = cuda.device_array_like(a)
reverse_blocks[8, BLOCK](a, d_out, N + (case == "stray"), case != "race")
cuda.synchronize()
print("launched")
if case == "correct":
    padded = np.concatenate([a, np.zeros(24, np.float32)])
    assert (d_out.copy_to_host() == padded.reshape(-1, BLOCK)[:, ::-1].ravel()[:N]).all()
    assert cuda.reduce(lambda x, y: x + y)(a) == a.sum()
    rotated = a.copy()
    rotate_twice[10, 100](rotated)
    assert (rotated == np.roll(a, -2)).all()

    d_big = cuda.to_device(np.zeros(1 << 20, np.float32))
    arguments = (d_big, cuda.device_array_like(d_big), d_big.size, True)
    reverse_blocks[1 << 13, BLOCK](*arguments)
    cuda.synchronize()
    shown, real = time.perf_counter(), time.monotonic()
    reverse_blocks[1 << 13, BLOCK](*arguments)
    cuda.synchronize()
    assert time.perf_counter() - shown < time.monotonic() - real - 1e-3
    print("right")
