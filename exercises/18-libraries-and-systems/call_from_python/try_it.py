"""Given: builds call_from_python.cu as a shared library, and calls it on views of one array.

    warpschool exec -- python3 try_it.py    # on the simulator
    python3 try_it.py                       # on a GPU

It needs only Python's own library, and plays no part in the verdict.
"""

import subprocess
import sys
import tempfile
from ctypes import CDLL, POINTER, byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint
from ctypes import c_void_p, sizeof
from pathlib import Path

HOST_TO_DEVICE, DEVICE_TO_HOST, NON_BLOCKING = 1, 2, 1

# The library is linked to the CUDA runtime, so the runtime's functions are found through it too.
ARGUMENT_TYPES = {
    "call_from_python": [c_void_p, c_int64, c_int64, c_int64, c_int64, c_float, c_void_p, c_void_p],
    "cudaMalloc": [POINTER(c_void_p), c_size_t],
    "cudaFree": [c_void_p],
    "cudaMemcpyAsync": [c_void_p, c_void_p, c_size_t, c_int, c_void_p],
    "cudaStreamCreateWithFlags": [POINTER(c_void_p), c_uint],
    "cudaStreamSynchronize": [c_void_p],
    "cudaStreamDestroy": [c_void_p],
}

# Of a 3 x 4 array: the first element, the rows and columns, and the two strides.
VIEWS = {
    "a": (0, 3, 4, 4, 1),
    "a.T": (0, 4, 3, 1, 4),
    "a[:, 1::2]": (1, 3, 2, 4, 2),
    "a[::-1]": (8, 3, 4, -4, 1),
    "a[:0]": (0, 0, 4, 4, 1),
}


def build_and_load(source):
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/libscale.so"
        flags = ["-shared", "-Xcompiler", "-fPIC", "-cudart", "shared"]
        if subprocess.run(["nvcc", *flags, "-o", path, source], check=False).returncode != 0:
            sys.exit(1)
        library = CDLL(path)

    def raise_on_error(status, function, _arguments):
        if status != 0:
            raise RuntimeError(f"{function.__name__}: {library.cudaGetErrorString(status).decode()}")

    library.cudaGetErrorString.restype = c_char_p
    for name, types in ARGUMENT_TYPES.items():
        getattr(library, name).argtypes = types
        getattr(library, name).errcheck = raise_on_error
    return library


def main():
    cuda = build_and_load(Path(__file__).resolve().with_name("call_from_python.cu"))
    values, results = (c_float * 12)(*range(12)), (c_float * 12)()
    a, out, stream = c_void_p(), c_void_p(), c_void_p()
    cuda.cudaMalloc(byref(a), sizeof(values))
    cuda.cudaMalloc(byref(out), sizeof(results))
    cuda.cudaStreamCreateWithFlags(byref(stream), NON_BLOCKING)
    cuda.cudaMemcpyAsync(a, values, sizeof(values), HOST_TO_DEVICE, stream)

    wrong = 0
    for name, (first, rows, cols, row_stride, col_stride) in VIEWS.items():
        start = a.value + first * sizeof(c_float)
        cuda.call_from_python(start, rows, cols, row_stride, col_stride, 10.0, out, stream)
        cuda.cudaMemcpyAsync(results, out, rows * cols * sizeof(c_float), DEVICE_TO_HOST, stream)
        cuda.cudaStreamSynchronize(stream)

        got = [results[r * cols : (r + 1) * cols] for r in range(rows)]
        wanted = [
            [10 * values[first + r * row_stride + c * col_stride] for c in range(cols)]
            for r in range(rows)
        ]
        print(f"10 * {name} = {got}" + ("" if got == wanted else f"\n  but should be {wanted}"))
        wrong += got != wanted

    cuda.cudaStreamDestroy(stream)
    cuda.cudaFree(a)
    cuda.cudaFree(out)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
