"""A cuda.core program: correct, or with the mistake that its argument names."""

import sys

import numpy as np
from cuda.core import Device, LaunchConfig, LegacyPinnedMemoryResource, Program, launch

SOURCE = """
extern "C" __global__ void reverse(const float *values, float *out, int limit, int waits)
{
    __shared__ float tile[%(size)d];
    int t = threadIdx.x;
    tile[t] = values[t < limit ? t : t + 1]; // stray
    if (waits)
        __syncthreads();
    out[t] = tile[blockDim.x - 1 - t]; // race
}
"""
N = 128

case = sys.argv[1]
device = Device()
device.set_current()
stream = device.create_stream()
reverse = Program(SOURCE % {"size": N}, "c++").compile("cubin").get_kernel("reverse")

pinned = LegacyPinnedMemoryResource().allocate(4 * N)
a = np.from_dlpack(pinned).view(np.float32)
a[:] = np.arange(N)
values = device.allocate(4 * N, stream=stream)
out = device.allocate(4 * N, stream=stream)
values.copy_from(pinned, stream=stream)
limit, waits = np.int32(N - (case == "stray")), np.int32(case != "race")
launch(stream, LaunchConfig(grid=1, block=N), reverse, values, out, limit, waits)
out.copy_to(pinned, stream=stream)
stream.sync()
print("launched")
if case == "correct":
    assert (a == np.arange(N)[::-1]).all()
    print("right")
