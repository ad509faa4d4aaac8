"""Times a launch of a tiled matmul under `warpschool exec`, and then in Numba's own simulator.

python3 speed.py [N]
"""

import os
import subprocess
import sys
import time

import numpy as np
from numba import cuda, float32

TILE = 16


def time_launch(n, repeats):
    @cuda.jit
    def matmul(a, b, c):
        a_tile = cuda.shared.array((TILE, TILE), float32)
        b_tile = cuda.shared.array((TILE, TILE), float32)
        x, y = cuda.grid(2)
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        total = float32(0)
        for start in range(0, a.shape[1], TILE):
            a_tile[ty, tx] = a[y, start + tx]
            b_tile[ty, tx] = b[start + ty, x]
            cuda.syncthreads()
            for k in range(TILE):
                total += a_tile[ty, k] * b_tile[k, tx]
            cuda.syncthreads()
        c[y, x] = total

    a, b = np.random.default_rng(1).random((2, n, n), np.float32)
    arrays = [cuda.to_device(each) for each in (a, b, np.zeros_like(a))]
    seconds = []
    for _ in range(repeats):
        began = time.monotonic()
        matmul[(n // TILE, n // TILE), (TILE, TILE)](*arrays)
        cuda.synchronize()
        seconds.append(time.monotonic() - began)
    assert np.allclose(arrays[2].copy_to_host(), a @ b, rtol=1e-4)
    return seconds[-1] if repeats == 1 else np.median(seconds[1:])  # the first compiles it


def measure(prefix, n, repeats, **variables):
    command = [*prefix, sys.executable, __file__, str(n), str(repeats)]
    return float(subprocess.check_output(command, env={**os.environ, **variables}))


if len(sys.argv) == 3:
    print(time_launch(int(sys.argv[1]), int(sys.argv[2])))
else:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 256
    ours = measure(["warpschool", "exec", "--"], size, 8)
    print(f"warpschool exec     {ours:10.4f} s")
    theirs = measure([], size, 1, NUMBA_ENABLE_CUDASIM="1")
    print(f"Numba's simulator   {theirs:10.4f} s, {theirs / ours:.0f} times as long")
