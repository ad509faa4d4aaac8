#!/bin/bash
# simulator.sh [SECTION...]: the simulator's speed. The sections are peer, costs, threads and scale.
# Run it in the build tree, on an idle machine. A time is that of the kernel alone, and the best of
# the launches that fit in $SECONDS_EACH, which has to cover the kernel's compilation.
set -euo pipefail
export LC_ALL=C WARPSCHOOL_REAL_TIME=1
here=$(cd "$(dirname "$0")" && pwd)
warpschool=$PWD/warpschool
seconds=${SECONDS_EACH:-4}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# simulate 'NAME [SECONDS [N]]' OPTION...: prints seconds and a checksum.
simulate() {
    local arguments
    read -ra arguments <<<"$1"
    command time -f %M -o "$work/peak" \
        "$warpschool" run "${@:2}" "$here/everyday/cuda.cu" -- "${arguments[@]}"
}

peer() {
    if ! "${CC:-cc}" -O2 -o "$work/opencl" "$here/everyday/opencl.c" -lOpenCL; then
        echo "The peer needs the Debian packages pocl-opencl-icd and ocl-icd-opencl-dev."
        return
    fi
    local name
    echo "One thread, ms             PoCL   checks  no checks  PoCL over: checks  no checks   AVX2"
    for name in ${KERNELS:-$("$work/opencl")}; do
        echo "$name" \
            "$(cd "$here/everyday" && POCL_MAX_PTHREAD_COUNT=1 "$work/opencl" "$name" 0.5)" \
            "$(simulate "$name $seconds" --threads 1)" \
            "$(simulate "$name $seconds" --threads 1 --no-checks)" \
            "$(WARPSCHOOL_VECTORS=avx2 simulate "$name $seconds" --threads 1)" \
            "$(grep -c "^KERNEL($name," "$here/everyday/unseen.inc" || true)"
    done | awk '
        function differs(sum) { return (sum / $3 - 1) ^ 2 > 1e-8 }
        NF != 10 || differs($5) || differs($7) || differs($9) { print "WRONG: " $0; exit 1 }
        { printf "%-22s %8.2f %8.2f %10.2f %18.2f %10.2f %6.2f\n", $1, $2 * 1e3, $4 * 1e3, $6 * 1e3,
                 $2 / $4, $2 / $6, $2 / $8
          count[$10]++
          for (i = 4; i <= 8; i += 2) logs[$10, i] += log($2 / $i) }
        END { for (set in count)
                  printf "geometric mean, %-6s %47.2f %10.2f %6.2f\n", set == 1 ? "unseen" : "tuned",
                         exp(logs[set, 4] / count[set]), exp(logs[set, 6] / count[set]),
                         exp(logs[set, 8] / count[set]) }'
}

costs() {
    local name
    echo "Checks on, 1 thread      ms   with --profile"
    for name in $("$warpschool" run "$here/variety.cu"); do
        echo "$name" "$("$warpschool" run --threads 1 "$here/variety.cu" -- "$name")" \
            "$("$warpschool" run --threads 1 --profile "$here/variety.cu" -- "$name" 2>/dev/null)"
    done | awk '$3 $5 != "okok" { print "WRONG: " $0; exit 1 }
                { printf "%-18s %8.2f %16.2f\n", $1, $2 * 1e3, $4 * 1e3 }'
}

threads() {
    local workload cores
    cores=$(nproc)
    echo "Checks on, ms                    1 thread  $cores threads  ratio"
    for workload in "matmul_naive $seconds 1024" "matmul_tiled_int $seconds 1024" \
        "mandelbrot $seconds 4096" "count_primes $seconds 2097152" \
        "histogram_shared $seconds 67108864" "vector_add $seconds 67108864"; do
        echo "$workload $(simulate "$workload" --threads 1) $(simulate "$workload" --threads "$cores")"
    done | awk '$5 != $7 { print "WRONG: " $0; exit 1 }
                { printf "%-30s %10.1f %10.1f %6.1f\n", $1 " " $3, $4 * 1e3, $6 * 1e3, $4 / $6 }'
    simulate 'matmul_naive 0 4096' | awk '{ printf "matmul_naive 4096, its first launch: %.1f s\n", $1 }'
}

scale() {
    local workload checked
    echo "1 thread                             ms  MiB for checks  over device memory"
    for workload in "vector_add $seconds 4194304" "vector_add $seconds 41943040" \
        "saxpy_in_place $seconds 4194304" "saxpy_in_place $seconds 41943040" \
        "reduce_tree $seconds 4194304" "reduce_tree $seconds 41943040"; do
        checked="$(simulate "$workload" --threads 1) $(cat "$work/peak")"
        simulate "${workload/ $seconds / 0 }" --threads 1 --no-checks >/dev/null
        echo "$workload $checked $(cat "$work/peak")"
    done | awk '{ printf "%-30s %8.1f %15.1f %19.2f\n", $1 " " $3, $4 * 1e3, ($6 - $7) / 1024,
                         ($6 - $7) * 1024 / (12 * $3) }'
}

[ $# -gt 0 ] || set -- peer costs threads scale
for section in "$@"; do
    case $section in
    peer | costs | threads | scale) "$section" ;;
    *) echo "simulator.sh: no section is named $section" >&2 && exit 2 ;;
    esac
    echo
done
