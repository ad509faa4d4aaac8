"""A PyCUDA program: correct, or with the mistake that its argument names."""

import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import gpuarray
from pycuda.compiler import SourceModule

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
a = np.arange(N, dtype=np.float32)
values = gpuarray.to_gpu(a)
out = gpuarray.empty_like(values)
reverse = SourceModule(SOURCE % {"size": N}).get_function("reverse")
reverse(values, out, np.int32(N - (case == "stray")), np.int32(case != "race"), block=(N, 1, 1))
result = out.get()
print("launched")
if case == "correct":
    assert (result == a[::-1]).all()
    assert gpuarray.sum(values).get() == a.sum()  # its own kernel trusts warps to keep in step
    print("right")
