#!/bin/bash
# `warpschool bench`, as far as it goes without a GPU, and the chart that is drawn from its output.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"

run warpschool bench hello
expect "names the exercises that have a benchmark" status 2 stderr 'hello has no benchmark' \
    stderr '^  matmul_tiled$'

run warpschool bench matmul_tilde
expect "refuses an unknown name" status 2 stderr matmul_tilde

run warpschool bench matmul_tiled --file missing.cu
expect "refuses a missing file" status 2 stderr 'missing.cu is not a file'

touch mine.cu
run warpschool bench 07-matmul --file mine.cu
expect "refuses one file for many exercises" status 2 stderr 'exactly one exercise'

CUDA_VISIBLE_DEVICES=-1 run warpschool bench matmul_tiled
expect "says that it needs a GPU" status 2 stderr 'needs an NVIDIA GPU' no-stdout .

workloads=$top_srcdir/tests/bench/gpu/workloads
run sed -n "s|^bench=\(.*\)|\1.cu|p" "$top_srcdir"/reference/*/*/exercise.ini
check "exercises name exactly the workloads that exist" \
    diff <(sort -u "$stdout") <(cd "$workloads" && printf '%s\n' *.cu)

cat >table.txt <<'END'
Some GPU (sm_80), CUDA 13.0

64 x 64 x 64                       median ms  spread  TFLOP/s of vendor  of limit    error
  matmul_naive solution              40.0000    0.4%      2.5     25.0%     10.0%  2.4e-08
  cublasSgemm                        10.0000    0.3%     10.0    100.0%     40.0%  2.4e-08

32 x 32 x 32                       median ms  spread  TFLOP/s of vendor  of limit    error
  matmul_naive solution              40.0000    0.4%      7.7     25.0%     10.0%  2.4e-08
END
run sh -c 'sh "$1" <table.txt' sh "$top_srcdir/tests/bench/gpu/chart.sh"
expect "charts the first size, to scale" status 0 stdout '64 x 64 x 64' stdout 'width="110.0"' \
    stdout 'width="440.0"' no-stdout '>7\.7<'
check "the chart is well formed" xmllint --noout "$stdout"

finish
