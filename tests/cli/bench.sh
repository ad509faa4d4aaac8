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

export CUDA_VISIBLE_DEVICES=-1
transposes=$(echo "$top_srcdir"/reference/*/bank_conflicts)
run warpschool bench bank_conflicts --file "$transposes/mistakes/no_padding.cu"
expect "estimates without a GPU, at full size, and says so" status 0 stdout 'estimates for an H100' \
    stdout '^rows=16384 cols=16384 ' stdout 'yours +1\.[0-9]+ .* estimated$' \
    stdout 'solution +0\.[0-9]+ .* estimated$' stdout 'cublasSgeam +0\.7457 +2880\.0 .* measured$'

run warpschool bench vector_add --file "$top_srcdir"/reference/*/vector_add/mistakes/rounds_down.cu
expect "times no wrong code" status 1 stdout 'yours +WRONG' stdout 'solution .* estimated$'

run warpschool bench graph_launch --file "$top_srcdir"/reference/*/graph_launch/stub.cu
expect "an estimate counts the host's calls" status 0 stdout 'yours +2[0-9]\.[0-9]+ ' \
    stdout 'solution +[6-9]\.[0-9]+ '

slow=$(echo "$top_srcdir"/reference/*/occupancy/mistakes/one_warp_blocks.cu)
run warpschool check occupancy --file "$slow"
expect "a missed time shows the profile" status 1 stdout ' 8 of 10 points' \
    stderr 'bound by starting blocks' stderr 'occupancy 50%' stderr '% at one_warp_blocks\.cu:13: '
sed 's/largest = -INFINITY/largest = -1/' "$slow" >slow_and_wrong.cu
run warpschool check occupancy --file slow_and_wrong.cu
expect "and a wrong case does not excuse it" status 1 stdout 'wrong-value; 6\.[0-9]+ of 10 points'

run warpschool bench --references matmul_wgmma
expect "estimates a kernel whose warps meet at mbarriers: 0.196 ms on an H100" status 0 \
    stdout 'solution +0\.(1[6-9]|2[0-4]).* estimated$'

run warpschool bench --references cluster_histogram
expect "and one block of a cluster stands for itself alone: 1.6 ms" status 0 \
    stdout 'solution +1\.[3-9].* estimated$'

run warpschool bench --references tma_pipeline
expect "a ring's last loads count too: 2 GiB take over 0.66 ms" status 0 \
    stdout 'solution +0\.(6[7-9]|[78]).* estimated$'

warpschool init mine >/dev/null && cd mine || exit
file=$(find . -name vector_add.cu -not -path '*/.*/*')
sed 's/256/32/g' "$top_srcdir"/reference/*/vector_add/solution.cu >"$file"
run warpschool check vector_add
expect "a pass compares its speed with the reference's" status 0 \
    stdout '^speed: [3-5]\.[0-9] times slower than the reference \(about'
cp "$top_srcdir"/reference/*/vector_add/solution.cu "$file"
run warpschool check vector_add
expect "and says when they are alike" stdout '^speed: as fast as the reference'
echo 'not CUDA' >"$file"
run warpschool list
expect "list keeps the best" stdout 'failed +vector_add .* 1\.00x$'
cd ..

workloads=$top_srcdir/tests/bench/gpu/workloads
run sed -n "s|^bench=\(.*\)|\1.cu|p" "$top_srcdir"/reference/*/*/exercise.ini
check "exercises name exactly the workloads that exist" \
    diff <(sort -u "$stdout") <(cd "$workloads" && printf '%s\n' *.cu)

check "and each has its recorded rates" diff <(sort -u "$stdout") \
    <(sed -n 's/^\[\(.*\)]$/\1.cu/p' "$workloads/../vendors.ini" | sort)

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
