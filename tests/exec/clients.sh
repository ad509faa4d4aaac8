#!/bin/bash
# The real clients, unmodified, each with a correct program, a stray access and a race.
# shellcheck source=tests/exec/exec.sh
. "$(dirname "$0")/exec.sh"
python=$clients/venv/bin/python
[ -x "$python" ] || skip_all "the Python clients are not installed"
! toolkit_is_before 13.0 || skip_all "these builds of the clients need CUDA 13"
export HOME=$scratch/home XDG_CACHE_HOME=$scratch/home
mkdir "$HOME"

three_cases numba-cuda "$here/with_numba.py" reverse_blocks "'values'" "$python" "$here/with_numba.py"
expect "numba-cuda: a shared array has its name" stdout "error: race: .*'tile'"
three_cases Triton "$here/with_triton.py" softmax "'x'" "$python" "$here/with_triton.py"
three_cases cuda.core "$here/with_cuda_core.py" reverse "'values'" "$python" "$here/with_cuda_core.py"

if [ -x "$clients/pycuda/bin/python" ]; then
    three_cases PyCUDA "$here/with_pycuda.py" reverse "'values'" \
        "$clients/pycuda/bin/python" "$here/with_pycuda.py"
else
    skip PyCUDA "it comes from conda-forge, and there is no conda client"
fi

run warpschool exec --profile -- "$python" "$here/with_cuda_core.py" correct
expect "--profile shows the lines of the .py file" status 0 stderr 'with_cuda_core.py' \
    stderr 'out\[t\] = tile'

run warpschool exec -- "$python" -c '
from cuda.bindings import runtime
runtime.cudaMalloc(4)
print("went on")'
expect "a library with the static runtime in it is refused by name" status 3 \
    stderr 'static runtime.*cuda/bindings' no-stdout 'went on'

run warpschool exec --gpu t4 -- "$python" -c '
import os
from cuda.bindings import driver
if os.fork():
    os.wait()
driver.cuInit(0)
driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
major = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
print(int(driver.cuMemAlloc(4)[0]), driver.cuDeviceGetAttribute(major, 0)[1], end=";")'
expect "after an import and a fork, each process has the chosen GPU" status 0 stdout '^0 7;0 7;$'

run warpschool exec -- "$python" -c '
import pickle, time
class Timer:
    now = time.time
print(pickle.loads(pickle.dumps(time.time)) is time.time, type(time.time_ns()), Timer().now() > 0)'
expect "the clocks behave as Python's own" status 0 stdout "^True <class 'int'> True$"

mkdir site && echo 'print("customised")' >site/sitecustomize.py
PYTHONPATH=$PWD/site run warpschool exec -- "$python" -c pass
expect "the user's own sitecustomize still runs" status 0 stdout '^customised$' no-stderr .

check "the clients' own caches are untouched" \
    test -z "$(find "$HOME" -type f ! -path "$HOME/warpschool/*")"
check "no file is left behind" test -z "$(ls -A "$TMPDIR")"
finish
