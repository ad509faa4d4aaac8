#!/bin/bash
# Fuzzes a reader with clang's libFuzzer, under ASan and UBSan. The corpus, and any input that
# fails, are kept in fuzz-READER/ in the working folder.
#
#   tests/fuzz/readers.sh ptx|fatbin|grades|answers|model [SECONDS]
#
# The last three need a build, in the source tree or in $top_builddir.
set -eu
reader=${1:?name a reader: ptx, fatbin, grades, answers or model}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "fuzz-$reader/corpus"
cd "fuzz-$reader"

seed() {
    "${NVCC:-nvcc}" -arch=compute_80 "${@:2}" -o "corpus/$1" "$here/sample.cu"
}

sources=("$here"/../../lib/ptx/*.c)
if [ -f "$here/$reader.seeds" ]; then
    build=${top_builddir:-$here/../..}
    split -t $'\f' -l 1 --filter="tr -d '\f' >\$FILE" "$here/$reader.seeds" corpus/seed-
    case $reader in
    grades) mapfile -t sources < <(grep -L '^int main' "$here"/../../lib/grade/*.c) ;;
    answers) sources=("$here"/../../lib/judge/{answer,binary_output,given,notebook,output,program_run,slips,terms}.c) ;;
    model) sources=("$here"/../../src/{checkpoint,hub,tokenizer}.c) ;;
    esac
    sources+=(-I"$build" "-Wl,--start-group" "$build"/lib/*/lib*.a "$build"/lib/helper/.libs/libhelper.a
        "-Wl,--end-group" -lcsv -lm)
elif [ "$reader" = ptx ]; then
    seed debug -ptx -G
    seed optimised -ptx -lineinfo
    cp "$here/handwritten.ptx" corpus/
else
    seed compressed -fatbin
    seed plain -fatbin -Xfatbin -compress=false
    seed lz4 -fatbin --compress-mode=speed || true # older toolkits use LZ4 anyway
fi

read -ra libraries <<<"$(pkg-config --cflags --libs glib-2.0 gio-2.0 liblz4 libzstd jansson check libdw \
    libarchive libffi)"
clang -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -I"$here/../../lib" "$here/${reader}_reader.c" "${sources[@]}" "${libraries[@]}" \
    -liberty -o fuzzer
G_DEBUG=fatal-criticals G_SLICE=always-malloc \
    ./fuzzer -max_total_time="${2:-60}" -timeout=5 -rss_limit_mb=4096 corpus
