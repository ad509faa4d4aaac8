#!/bin/bash
# grading.sh [STUDENTS [TIMES]]: grades a class of different submissions, compiles the same files
# with plain nvcc on the same cores, and compares. Then it grades a class TIMES as large, made of
# copies whose results it has already, to show memory.
# Run it from the build tree, or with `make bench-grading`.
# It needs perf, jq and GNU time.
set -euo pipefail
export LC_ALL=C
students=${1:-200} times=${2:-10}
exercises=(vector_add grid_stride row_sums matmul_naive matmul_tiled)
reference=$(cd "$(dirname "$0")/../../reference" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# hand_in FOLDER NAME SLIP: the plain source on standard input, as a student with that slip saves it.
hand_in() {
    case $3 in
    0) sed 's/extern "C" //' >"$1/$2.cu" ;;
    1) { echo "%%writefile $2.cu" && cat; } >"$1/$2.cu" ;;
    2) sed 's/^    /\xc2\xa0 \xc2\xa0 /' >"$1/$2.cu" ;;
    3) cat >"$1/my_$2.cuh" && echo "#include \"my_$2.cuh\"" >"$1/$2.cu" ;;
    4) jq -Rs --arg magic "%%writefile $2.cu" \
        '{cells: [{cell_type: "code", source: "\($magic)\n\(.)"}]}' >"$1/$2.ipynb" ;;
    *) cat >"$1/$2.cu" ;;
    esac
}

# Half of the files have a slip, and nvcc is timed on them without it.
# One answer in four is a typical mistake. A kernel of each student's own makes every file, and its
# PTX, different.
for ((student = 0; student < students; student++)); do
    mkdir -p "$work"/{class,plain}/"s$student"
    for index in "${!exercises[@]}"; do
        name=${exercises[index]}
        files=("$reference"/*/"$name"/solution.cu)
        ((student % 4 == index % 4)) && files=("$reference"/*/"$name"/mistakes/*.cu)
        {
            cat "${files[student / 4 % ${#files[@]}]}"
            echo "__global__ void mine(int *out) { *out = $student; }"
        } | tee "$work/plain/s$student/$name.cu" |
            hand_in "$work/class/s$student" "$name" $(((student + 3 * index) % 10))
    done
done

# measure LABEL COMMAND...: prints a row, and sets wall and cpu. time(1) would miss the CPU time
# that is spent inside the sandbox.
measure() {
    local began=$EPOCHREALTIME
    perf stat -x, -e task-clock -o "$work/perf" "${@:2}" >"$work/log" 2>&1 ||
        { cat "$work/log" && exit 1; }
    wall=$(awk "BEGIN { print $EPOCHREALTIME - $began }")
    cpu=$(awk -F, '/task-clock/ { print $1 / ($2 == "msec" ? 1e3 : 1e9) }' "$work/perf")
    printf '%-44s %8.1f s wall %8.1f s CPU\n' "$1" "$wall" "$cpu"
}

# The largest process is always a compiler, so the grader's own memory is measured on a second run,
# which reads every submission and writes every report again.
grade() {
    local command=(./warpschool grade "$work/$1" --out "$work/$1.out" --exercises "${exercises[*]}")
    measure "grade, $2 students" "${command[@]}"
    env time -o "$work/time" -f '%M' "${command[@]}" >/dev/null 2>&1
    echo "  the grader's own peak memory: $(cat "$work/time") KiB"
}

find "$work/plain" -name '*.cu' -print0 >"$work/files"
measure "nvcc -c, $((students * ${#exercises[@]})) files, $(nproc) cores" \
    xargs -0 -a "$work/files" -P "$(nproc)" -n 1 "${NVCC:-nvcc}" -c -o /dev/null
nvcc_wall=$wall nvcc_cpu=$cpu
grade class "$students"
awk "BEGIN { printf \"  ratio to nvcc: %.2f wall, %.2f CPU\n\", $wall / $nvcc_wall, $cpu / $nvcc_cpu }"

mkdir "$work/larger"
cp -R "$work/class.out" "$work/larger.out"
for ((student = 0; student < students * times; student++)); do
    cp -R "$work/class/s$((student % students))" "$work/larger/s$student"
done
grade larger $((students * times))
