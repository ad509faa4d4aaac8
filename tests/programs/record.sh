#!/bin/bash
# On a machine with a GPU: records what the given programs print, each in its NAME.out.
#   tests/programs/record.sh tests/programs/{clean,errors}/*.cu
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

record() {
    local name flags
    name=$(basename "$1" .cu)
    read -ra flags <<<"$(sed -n 's|^// with: ||p' "$1")"
    cd "$(dirname "$1")"
    "${NVCC:-nvcc}" -arch=native "$name.cu" \
        "${flags[@]}" -lcuda -o "$scratch/$name"
    timeout 30 "$scratch/$name" >"$name.out" || echo "$name: status $?" >&2
}

for source; do
    (record "$source") &
done
wait
