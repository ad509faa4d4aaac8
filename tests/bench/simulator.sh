#!/bin/bash
# simulator.sh [SECTION...]: the simulator's speed. The sections are peers, threads, variety and
# scale. Run it in the build tree, on an idle machine. Every program checks its own result, and a
# time is that of the kernel alone: the best of seven runs, or Oclgrind's only one.
set -euo pipefail
export LC_ALL=C
export WARPSCHOOL_REAL_TIME=1
here=$(cd "$(dirname "$0")" && pwd)
warpschool=$PWD/warpschool
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

workloads=('vecadd 1048576' 'matmul 256' 'reduce 1048576')
# Ten times the work of each.
larger=('vecadd 10485760' 'matmul 560' 'reduce 10485760')

kernel_seconds() {
    "$@" | sed -n 's/.*kernel_wall_s=\([0-9.]*\).* ok\b.*/\1/p' | grep .
}

# simulate FILE 'ARGUMENTS' OPTION...
simulate() {
    local arguments
    read -ra arguments <<<"$2"
    "$warpschool" run "${@:3}" "$here/$1" -- "${arguments[@]}"
}

best() {
    for _ in 1 2 3 4 5 6 7; do
        kernel_seconds simulate "$@" || exit
    done | sort -n | sed -n 1p
}

# peak_kib 'ARGUMENTS' OPTION...: the memory of the largest process, which is the simulator's.
peak_kib() {
    local arguments
    read -ra arguments <<<"$1"
    command time -f %M -o "$work/peak" \
        "$warpschool" run "${@:2}" "$here/cuda_bench.cu" -- "${arguments[@]}" >/dev/null
    cat "$work/peak"
}

peers() {
    if ! command -v oclgrind >/dev/null ||
        ! "${CC:-cc}" -O2 -o "$work/ocl_bench" "$here/ocl_bench.c" -lOpenCL; then
        echo "The peers need the Debian packages oclgrind, pocl-opencl-icd and ocl-icd-opencl-dev."
        return
    fi
    local workload name size oclgrind pocl checked unchecked
    echo "One thread, ms    Oclgrind    PoCL  checks  no checks  Oclgrind/checks  PoCL/no checks"
    for workload in "${workloads[@]}"; do
        read -r name size <<<"$workload"
        oclgrind=$(kernel_seconds oclgrind --num-threads 1 --data-races --uninitialized \
            "$work/ocl_bench" "$name" "$size")
        pocl=$(POCL_MAX_PTHREAD_COUNT=1 kernel_seconds "$work/ocl_bench" "$name" "$size" 7)
        checked=$(best cuda_bench.cu "$workload" --threads 1)
        unchecked=$(best cuda_bench.cu "$workload" --threads 1 --no-checks)
        echo "$workload $oclgrind $pocl $checked $unchecked"
    done | awk '{ printf "%-16s %9.0f %7.2f %7.2f %10.2f %16.0f %15.2f\n", $1 " " $2,
                         $3 * 1e3, $4 * 1e3, $5 * 1e3, $6 * 1e3, $3 / $5, $4 / $6
                  logs += log($3 / $5) }
                END { printf "geometric mean against Oclgrind: %.0f\n", exp(logs / NR) }'
}

threads() {
    local workload one two
    echo "Checks on, ms    1 thread  2 threads  ratio"
    for workload in "${workloads[@]}" "${larger[@]}"; do
        one=$(best cuda_bench.cu "$workload" --threads 1)
        two=$(best cuda_bench.cu "$workload" --threads 2)
        echo "$workload $one $two"
    done | awk '{ printf "%-16s %8.2f %10.2f %6.2f\n", $1 " " $2, $3 * 1e3, $4 * 1e3, $3 / $4 }'
}

variety() {
    local name count seconds
    echo "Checks on, 1 thread      ms  warp instructions  millions a second"
    for name in $(simulate variety.cu ''); do
        count=$(simulate variety.cu "$name" --profile 2>&1 |
            sed -n 's/.*instructions  *\([0-9,]*\) by warps.*/\1/p' | tr -d ,)
        seconds=$(best variety.cu "$name" --threads 1)
        echo "$name $seconds $count"
    done | awk '{ printf "%-18s %8.2f %18d %18.1f\n", $1, $2 * 1e3, $3, $3 / $2 / 1e6 }'
}

scale() {
    local workload seconds checked unchecked start
    echo "1 thread                ms  MiB, checks  MiB, no checks  checks/device memory"
    for workload in "${workloads[@]}" "${larger[@]}"; do
        seconds=$(best cuda_bench.cu "$workload" --threads 1)
        checked=$(peak_kib "$workload" --threads 1)
        unchecked=$(peak_kib "$workload" --threads 1 --no-checks)
        echo "$workload $seconds $checked $unchecked"
    done | awk '{ device = ($1 == "matmul" ? 3 * $2 * $2 : $1 == "vecadd" ? 3 * $2 : 2 * $2) / 256
                  printf "%-17s %8.2f %12.1f %15.1f %21.2f\n", $1 " " $2, $3 * 1e3, $4 / 1024,
                         $5 / 1024, ($4 - $5) / device }'
    start=$EPOCHREALTIME
    WARPSCHOOL_CACHE=$work/cache simulate cuda_bench.cu 'vecadd 16777216' >/dev/null
    echo "$start $EPOCHREALTIME" |
        awk '{ printf "all of `run` on 2^24 elements, with nvcc: %.1f s\n", $2 - $1 }'
}

[ $# -gt 0 ] || set -- peers threads variety scale
for section in "$@"; do
    case $section in
    peers | threads | variety | scale) "$section" ;;
    *) echo "simulator.sh: no section is named $section" >&2 && exit 2 ;;
    esac
    echo
done
