#!/bin/bash
# The model against each recorded GPU. The bounds are the figures of docs/performance.md, with a
# little room for other versions of nvcc.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/tap.sh
. "$here/../cli/tap.sh"

# replay GPU PART FEWEST MEDIAN WITHIN REVERSED
replay() {
    run "$here/predict.sh" "$1" "$2"
    awk -f "$here/score.awk" "$stdout" >score.txt
    echo "# $1 $2: cases, median error, within 30%, pairs, reversed: $(cat score.txt)"
    # shellcheck disable=SC2016
    check "the model matches the $1 on the $2 cases" awk -v n="$3" -v median="$4" -v within="$5" \
        -v reversed="$6" '{ ok = $1 >= n && $2 <= median && $3 >= within && $5 <= reversed }
        END { exit !ok }' score.txt
}

for recording in "$here"/*.tsv; do
    gpu=$(basename "$recording" .tsv)
    replay "$gpu" probes 250 9 88 5
    replay "$gpu" fitted 130 9 91 3
    replay "$gpu" unseen 70 10 83 3
done
finish
