#!/bin/sh
# Makes the stand-ins for NVIDIA's libraries (libraries.h), and libcudalibs.so: a linker script that
# links whichever of them a program uses.
#   libraries.sh TOOLKIT-LIBDIR STANDIN-DIR COMPILER [FLAG...]
set -eu
export LC_ALL=C
libdir=$1 standin=$2
shift 2
sonames=

# A toolkit with only the headers of a library has a stub of it, with the same symbols.
original_of() {
    for file in "$libdir/lib$1".so* "$libdir/stubs/lib$1.so"; do
        [ ! -f "$file" ] || { echo "$file" && return; }
    done
}

imitate() {
    name=$1 macro=$2
    shift 2
    original=$(original_of "$name")
    [ -n "$original" ] || return 0
    soname=$("${OBJDUMP:-objdump}" -p "$original" | awk '$1 == "SONAME" { print $2 }')
    [ -n "$soname" ] || return 0
    echo "$soname { *; };" >"$standin/$name.map"
    rm -f "$standin/$soname"
    ${NM:-nm} -D -P --defined-only "$original" |
        sed -nE "s/^((cu|nccl|npp|nv|fftw)[A-Za-z0-9_]+)(@[^ ]*)? T .*/$macro(\\1)/p" | sort -u |
        "$@" -O0 -g0 -w -fPIC -shared -include runtime/libraries.h -x c - -o "$standin/$soname" \
            -L"$standin" -lstandin "-Wl,-soname,$soname,--version-script=$standin/$name.map" \
            -Wl,-rpath,\$ORIGIN
    rm "$standin/$name.map"
    ln -sf "$soname" "$standin/lib$name.so"
    sonames="$sonames $soname"
}

for library in cublas cufft curand; do
    imitate $library FORWARDED_FUNCTION "$@"
done
for library in cublasLt cudnn cufftw cusolver cusolverMg cusparse cutensor nccl nvjpeg \
    nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps; do
    imitate $library LACKING_FUNCTION "$@"
done
echo "/* GNU ld script */ ${sonames:+INPUT(AS_NEEDED($sonames ))}" >"$standin/libcudalibs.so"
