#!/bin/bash
# predict.sh GPU PART: prints each case, its recorded time and the model's.
set -eu -o pipefail
here=$(cd "$(dirname "$0")" && pwd)
"$here/corpus.sh" "$2" sh -c 'exec warpschool run --time-only "$@" -- 1' sh --gpu "$1" |
    awk -F '\t' -v OFS='\t' -v part="$2" '
        NR == FNR { model[$1] = $2; next }
        $1 == part { print $2, $3, model[$2] + 0 }' - "$here/$1.tsv"
