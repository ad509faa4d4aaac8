#!/bin/bash
# Fuzzes a reader with clang's libFuzzer, under ASan and UBSan. The corpus, and any input that
# fails, are kept in fuzz-READER/ in the working folder.
#
#   tests/fuzz/readers.sh ptx|fatbin [SECONDS]
set -eu
reader=${1:?name a reader: ptx or fatbin}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "fuzz-$reader/corpus"
cd "fuzz-$reader"

seed() {
    "${NVCC:-nvcc}" -arch=compute_80 "${@:2}" -o "corpus/$1" "$here/sample.cu"
}

if [ "$reader" = ptx ]; then
    seed debug -ptx -G
    seed optimised -ptx -lineinfo
    cp "$here/handwritten.ptx" corpus/
else
    seed compressed -fatbin
    seed plain -fatbin -Xfatbin -compress=false
    seed lz4 -fatbin --compress-mode=speed || true # older toolkits use LZ4 anyway
fi

read -ra libraries <<<"$(pkg-config --cflags --libs glib-2.0 liblz4 libzstd)"
clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -I"$here/../../lib" "$here/${reader}_reader.c" "$here"/../../lib/ptx/*.c "${libraries[@]}" \
    -liberty -o fuzzer
G_SLICE=always-malloc ./fuzzer -max_total_time="${2:-60}" -timeout=5 -rss_limit_mb=4096 corpus
