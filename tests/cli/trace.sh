#!/bin/bash
# `warpschool trace`, and `warpschool run --profile`.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"

cp "$top_srcdir"/tests/cli/inspect/*.cu .
vector_add=$top_srcdir/reference/01-first-steps/vector_add

run warpschool trace sample.cu --block 0 --thread 5
expect "shows lines, inline PTX and values" status 0 \
    stdout '^launch 1: columns<<<1, 32>>>' stdout '^sample.cu:11  int step = steps' \
    stdout '^asm mov.u32 %r[0-9]+, %laneid; +%r[0-9]+ = 5$' stdout '= 20 from steps\[1\]'
expect "names elements by the kernel's parameters" stdout 'tile\[160\] = 60.0' \
    stdout '= tile \+ 640 bytes$' stdout 'out\[160\] = 90.0' stdout 'updates out\[1024\]'
expect "shows where lanes part" stdout 'not taken; 24 of 32 lanes go the other way'

run warpschool trace sample.cu --block 3,2 --thread 1,4 --no-ptx
expect "takes coordinates, and shows variables" status 0 stdout '^    i = 1505$' \
    stdout 'thread \(1,4\) of block \(3,2\)' no-stdout 'columns|mov\.'

run warpschool trace sample.cu --block 23 --thread 33 --kernel scat --limit 3
expect "takes flat numbers, and stops at the limit" status 0 \
    stdout 'thread \(1,4\) of block \(3,2\)' stdout '^[0-9]+ more instructions ran'

run warpschool trace sample.cu --thread 64
expect "says what was launched if there is no such thread" status 2 \
    stderr 'scatter<<<\(10,20\), \(8,8\)>>>'

run warpschool trace sample.cu --launch 2 -- race
expect "passes arguments, and reports findings" status 1 stdout 'launch 2: shift' \
    no-stdout 'launch [13]' stderr 'error: race'

printf '%s\n' '__global__ void k(int *p) { int v = __shfl_down_sync(~0u, 3, 1); atomicAdd(p, v); }' \
    'int main() { int *p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4); k<<<1, 32>>>(p); cudaFree(p); }' >headers.cu
run warpschool trace -G headers.cu
expect "leaves out the workings of headers" status 0 stdout '\(v\) = 3' stdout 'shfl' \
    stdout 'updates p' no-stdout '\((mask|delta|width|address)\)'

run warpschool trace sample.cu --thread -1
expect "refuses a bad index" status 2 stderr "X,Y,Z, not '-1'"

run warpschool trace vector_add --file "$vector_add/solution.cu" --case n=700 -b 1 -t 2
expect "traces an exercise's case" status 0 stdout 'case n=700' stdout 'c\[258\] = '

run warpschool trace vector_add --file "$vector_add/mistakes/no_guard.cu" --thread 100
expect "traces an attempt that fails" status 1 stdout '&a\[100\]' stderr 'out-of-bounds'

run warpschool trace vector_ad --tread 1
expect "refuses an unknown option" status 2 stderr "unknown option '--tread'"

run warpschool run --profile sample.cu
expect "profiles each kind of cost" status 0 no-stdout . \
    stderr 'ptxas, sm_80 +[0-9]+ registers' stderr 'constant loads +1 request, 4 passes' \
    stderr 'shared stores +1 request, 32 wavefronts, 31 bank conflicts' \
    stderr 'global stores +1 request, 32 sectors \(4 at best\)' \
    stderr 'global atomics +1 request, 1 sector, 7 collisions' stderr '1, of which 1 diverged'

ROUNDS=9 warpschool run --profile --threads 1 sample.cu 2>one
ROUNDS=9 warpschool run --profile --threads 4 sample.cu 2>four
check "counts the same on several threads" cmp one four

warpschool run --profile access_patterns.cu 2>&1 | awk '
    /^kernel/ { is_shared = /shared_load/ }
    /^  global loads/ && !is_shared { sectors = $5 }
    /^  shared loads/ { print sectors "\t" $5 }' >simulated
tail -n +2 "$top_srcdir/tests/unit/access_patterns_h100.tsv" | cut -f 5,6 >measured
check "matches all 40 figures from an H100" diff measured simulated

finish
