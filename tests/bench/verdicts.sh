#!/bin/bash
# verdicts.sh [NAME...]: the time from a save to its verdict, against a plain `nvcc -c` of the same
# file, for each reference solution; then `list` and `next` with nothing changed. Run it in the
# build tree, on an idle machine. Each figure is the best of three.
set -eu
export LC_ALL=C
warpschool=$PWD/warpschool
nvcc=${NVCC:-nvcc}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export WARPSCHOOL_CACHE=$work/cache WARPSCHOOL_WORKSPACE=$work/space
"$warpschool" init "$WARPSCHOOL_WORKSPACE" >/dev/null

# best COMMAND...: the least of three wall-clock times, in seconds.
best() {
    for _ in 1 2 3; do
        local start=$EPOCHREALTIME
        "$@" >"$work/said" 2>&1 || { cat "$work/said" >&2 && exit 1; }
        echo "$start $EPOCHREALTIME"
    done | awk 'NR == 1 || $2 - $1 < least { least = $2 - $1 } END { if (NR < 3) exit 1; print least }'
}

# A comment makes the file new to the cache.
save_and_check() {
    echo "// $EPOCHREALTIME" >>"$2"
    "$warpschool" check --backend sim "$1"
}

printf '%-24s %8s %8s %6s\n' exercise verdict nvcc ratio
"$warpschool" list --json | jq -r '.[] | [.name, .stub, .solution] | @tsv' |
    while IFS=$'\t' read -r name file solution; do
        [[ $# -eq 0 || " $* " == *" $name "* ]] || continue
        cp "$solution" "$file"
        arch=$(sed -n 's/^needs_arch=//p' "${solution%/*}/exercise.ini")
        read -ra flags <<<"$(sed -n 's/^flags=//p' "${solution%/*}/exercise.ini")"
        verdict=$(best save_and_check "$name" "$file")
        plain=$(best "$nvcc" -c -gencode "arch=compute_${arch:-80},code=sm_${arch:-80}" \
            "${flags[@]}" -o "$work/plain.o" "$file")
        echo "$name $verdict $plain" | awk '{ printf "%-24s %8.2f %8.2f %6.2f\n", $1, $2, $3, $2 / $3 }'
    done | tee "$work/table"

sort -n -k4 "$work/table" |
    awk '{ ratio[NR] = $4; worst = $1 }
         END { printf "ratio: median %.2f, worst %.2f (%s)\n", ratio[int((NR + 1) / 2)], ratio[NR], worst }'
printf 'list: %.3f s\nnext: %.3f s\n' "$(best "$warpschool" list)" "$(best "$warpschool" next)"
