#!/bin/bash
# exec with a shell, with existing builds and with .NET, and what it refuses.
# shellcheck source=tests/exec/exec.sh
. "$(dirname "$0")/exec.sh"
NVCC=$(command -v "${NVCC:-nvcc}")
cp "$here"/project/* . && chmod u+w ./*
stray=$(line_of reverse.cu stray)

# ---- Any command ----

run warpschool exec -- sh -c 'echo out; exit 7'
expect "with no findings, the status is the command's" status 7 stdout '^out$' no-stderr .
run warpschool exec sh -c 'kill -TERM $$'
expect "the -- may be left out, and a signal counts as in a shell" status 143
run warpschool exec -- no-such-command
expect "a missing command is named" status 127 stderr 'no-such-command: command not found'
run warpschool exec
expect "it needs a command" status 2 stderr 'needs .*COMMAND'
# shellcheck disable=SC2016
run warpschool exec -- sh -c 'stat -c %a "$WARPSCHOOL_EXEC"; test -S "$WARPSCHOOL_EXEC/socket"'
expect "the socket is in a folder that only its user can enter" status 0 stdout '^700$'

# ---- Builds ----

exercise=18-libraries-and-systems/call_from_python
cp "$top_srcdir/exercises/$exercise/try_it.py" .
cp "$top_srcdir/reference/$exercise/solution.cu" call_from_python.cu
run warpschool exec -- python3 try_it.py
expect "ctypes: the script of call_from_python builds a library and calls it" status 0 \
    stdout '^10 \* a\.T = \[\[0\.0, 40\.0, 80\.0\], ' no-stderr .

run warpschool exec -- make -f plain.mk NVCC="$NVCC" CASE=stray test
expect "Make: a build for machine code alone runs, a device for each process" status 1 \
    stdout '^right$' stderr "$stray: error: out-of-bounds: .*'values'"

run warpschool exec -- sh -c 'cmake -S . -B cmake && cmake --build cmake && cd cmake && ctest'
expect "CMake: a finding shows though ctest hides the output" status 1 \
    stdout 'correct .*Passed' stderr "$stray: error: out-of-bounds"

mkdir -p autotools/m4 && cp reverse.cu autotools && cp "$top_srcdir/m4/ax_cuda.m4" autotools/m4
sed '/WARPSCHOOL/d' "$top_srcdir/docs/examples/saxpy/configure.ac" >autotools/configure.ac
sed 's/saxpy/reverse/g; $a TESTS = reverse' "$top_srcdir/docs/examples/saxpy/Makefile.am" \
    >autotools/Makefile.am
run warpschool exec -- sh -c 'cd autotools && autoreconf -i && ./configure && make check'
expect "Autotools: configure, make and make check" status 0 stdout '^PASS: reverse'

# A mock of NVRTC, whose PTX has a size of 2 and whose cubin one of 3.
printf 'int nvrtcGet%sSize(void *p, long *size) { *size = %d; return 0; }\n' PTX 2 CUBIN 3 |
    cc -shared -fPIC -x c - -o libnvrtc.so
echo 'int nvrtcGetCUBINSize(void *, long *);
      int main(void) { long size; nvrtcGetCUBINSize(0, &size); return (int)size; }' |
    cc -x c - -o linked_to_nvrtc -L. -lnvrtc -Wl,-rpath,"$PWD"
run warpschool exec -- ./linked_to_nvrtc
expect "a program that is linked to NVRTC gets PTX for a cubin" status 2 no-stderr .

# ---- A shell ----

# shellcheck disable=SC2016
run warpschool exec -- sh -c 'for _ in $(seq 20); do ./reverse helpers || exit; done'
expect "the threads that run host functions leave the status alone" status 0 no-stderr .

run warpschool exec -- bash -c './reverse race; echo prompt >&2; ./reverse crash; echo "status $?"'
expect "a crash is explained, and is a crash to the shell" status 1 stdout '^status 139$' \
    stderr "$(line_of reverse.cu crash): error: invalid-pointer"
check "the findings of work that was left behind come before the prompt" \
    test "$(grep -m 1 -oE '^prompt|error: race' "$stderr")" = 'error: race'
run warpschool exec -- sh -c './reverse & ./reverse & ./reverse; wait'
check "processes run side by side" test "$status $(grep -c right "$stdout")" = '0 3'
run warpschool exec -- ./reverse fork
expect "a process that forks before its first call has a device" status 0 stdout '^right$'
run warpschool exec --no-checks -- ./reverse race
expect "--no-checks" status 0 no-stderr .
run warpschool exec --timeout 0.3 -- ./reverse spin
expect "--timeout" status 1 stderr 'error: hang'
run warpschool exec -- warpschool run reverse.cu -- stray
expect "warpschool itself works in that shell" status 1 stderr "$stray: error: out-of-bounds"

run warpschool exec -- sh -c './reverse spin >pid & until test -s pid; do sleep 0.1; done'
has_ended() {
    local tries
    for tries in {1..50}; do
        grep -qs '^State:.*[RSD] ' "/proc/$1/status" || return 0
        sleep 0.1
    done
    echo "it is still there after $tries tries" && false
}
check "a kernel that is left running ends with the command" has_ended "$(cat pid)"

# A terminal sends Ctrl-C to the whole process group.
rm pid && touch pid
set -m
warpschool exec -- ./reverse spin >pid 2>"$stderr" &
set +m
until grep -q . pid; do sleep 0.1; done
until grep -q interrupted "$stderr" || ! kill -INT -- -$!; do sleep 2; done
status=0 && wait $! || status=$?
expect "Ctrl-C ends an endless kernel, and says where it was" stderr 'interrupted in kernel spin'

cat >library.cu <<'END'
__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }
extern "C" void go() { int *cells;
    cudaMalloc(&cells, 16);
    fill<<<1, 5>>>(cells); cudaDeviceSynchronize(); }
END
echo 'void go(void), _exit(int); int main(void) { go(); _exit(0); }' >user.c
# shellcheck disable=SC2016
run warpschool exec -- sh -c '"$0" -shared -Xcompiler -fPIC -o library.so library.cu &&
    cc -g -o user user.c ./library.so && exec ./user' "$NVCC"
expect "a shared library has its lines, and a program may skip its exit handlers" status 1 \
    stderr "library.cu:1: error: out-of-bounds: .*'cells' .*library.cu:3" no-stderr interrupted

# ---- Refusals ----

"$NVCC" -o static reverse.cu
run warpschool exec -- ./static
expect "the static runtime is refused, with the way out" status 3 no-stdout . \
    stderr 'unsupported: .*static' stderr 'cudart shared'
"$NVCC" -cudart shared -gencode arch=compute_80,code=sm_80 -o machine_code reverse.cu
run warpschool exec -- ./machine_code
expect "code with no PTX is refused, with the way out" status 3 no-stdout . \
    stderr 'unsupported: .*no PTX' stderr 'code=compute'

# ---- The driver API ----

run warpschool exec -- sh -c "'$NVCC' -cubin -arch=native reverse.cu &&
    '$NVCC' -cudart none -o entry_points '$here/entry_points.c' -lcuda && ./entry_points"
expect "cuGetProcAddress gives the version that is asked for" status 0 stdout '^right$'
run readelf -d entry_points
expect "what is linked to the stand-in needs only the real driver's name" \
    stdout 'NEEDED.*libcuda\.so\.1' no-stdout 'standin|cudart'

cat >opens.c <<'END'
#include <dlfcn.h>
int main(void) { int (*init)(int) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
    return init(1); }
END
cc -g -o opens opens.c -ldl
run warpschool exec -- ./opens
expect "a program that opens the driver itself has its lines" status 1 stderr 'opens.c:3: error: '

if command -v mcs >/dev/null; then
    mcs -nologo -out:Reverse.exe "$here/Reverse.cs"
    three_cases .NET reverse.cu reverse allocation mono Reverse.exe
    expect ".NET: its own SIGSEGV handler still works" stdout '^caught$'
else
    skip .NET "mono is not installed"
fi

check "no file is left behind" test -z "$(ls -A "$TMPDIR")"
finish
