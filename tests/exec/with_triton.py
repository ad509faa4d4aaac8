"""A Triton program with no torch: correct, or with the mistake that its argument names."""

import sys

import numpy as np
import triton
import triton.language as tl
from cuda.bindings import driver

ROWS, COLUMNS = 8, 100


class Tensor:
    dtype = tl.float32

    def __init__(self, size):
        _, self.pointer = driver.cuMemAlloc(4 * size)

    def data_ptr(self):
        return int(self.pointer)


@triton.jit
def softmax(x, y, columns, limit, stride, BLOCK: tl.constexpr):
    row, at = tl.program_id(0), tl.arange(0, BLOCK)
    scores = tl.load(x + row * columns + at, mask=at < limit, other=-float("inf"))  # stray
    weights = tl.exp(scores - tl.max(scores))
    tl.store(y + row * stride + at, weights / tl.sum(weights), mask=at < columns)  # race


case = sys.argv[1]
driver.cuInit(0)
driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
a = np.random.default_rng(1).random((ROWS, COLUMNS), np.float32)
values = Tensor(a.size)
out = Tensor(a.size)
driver.cuMemcpyHtoD(values.pointer, a, a.nbytes)
stride = COLUMNS - (case == "race")
softmax[(ROWS,)](values, out, COLUMNS, COLUMNS + (case == "stray"), stride, BLOCK=128)
driver.cuCtxSynchronize()
print("launched")
if case == "correct":
    result = np.empty_like(a)
    driver.cuMemcpyDtoH(result, out.pointer, a.nbytes)
    assert np.allclose(result, np.exp(a) / np.exp(a).sum(axis=1, keepdims=True))
    print("right")
