#!/bin/bash
# on-gpu.sh [ARGUMENT...]: on a machine with a GPU, builds this tree in a temporary folder and
# proves the exercises on both backends. The arguments go to `warpschool prove`.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export WARPSCHOOL_CACHE=$work/cache

mkdir "$work/build"
cd "$work/build"
{
    { [ -x "$source/configure" ] || autoreconf --install "$source"; } &&
        "$source/configure" && make -j"$(nproc)"
} >build.log 2>&1 || {
    tail -n 30 build.log
    exit 2
}
./warpschool doctor
./warpschool prove --backend gpu "$@"
