#!/bin/bash
# The manual's example projects, built as a stranger would: with a copy of the CUDA macro, and
# libwarpschool installed and found through pkg-config.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
PATH=${PATH#*:} # libtoolize would take the build tree's m4 folder for the program

library=$top_builddir/lib/helper/.libs/libwarpschool.so
exported=$(nm -D --defined-only "$library" | awk '{ print $3 }' | sort)
declared=$(grep -o '\bws_[a-z_]*(' "$top_srcdir/lib/helper/warpschool.h" | tr -d '(' | sort -u)
check "libwarpschool exports its API and nothing else" test "$exported" = "$declared"

make -s -C "$top_builddir" install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA \
    DESTDIR="$scratch/root" >/dev/null 2>&1
export PKG_CONFIG_SYSROOT_DIR=$scratch/root PKG_CONFIG_PATH
PKG_CONFIG_PATH=$(dirname "$(find root -name warpschool.pc -exec realpath {} \;)")
export LD_LIBRARY_PATH=${PKG_CONFIG_PATH%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
cp -R --no-preserve=mode "$top_srcdir"/docs/examples/* .

run sh -c 'make -C dot && dot/dot'
expect "a Makefile links the helper library" status 0 stdout 'is close to'
if command -v cmake >/dev/null; then
    run sh -c 'cmake -S dot -B dot/build && cmake --build dot/build && dot/build/dot'
    expect "so does CMake" status 0 stdout 'is close to'
else
    skip "so does CMake" "cmake is not installed"
fi

for project in library saxpy; do
    mkdir $project/m4 $project/build
    cp "$top_srcdir/m4/ax_cuda.m4" $project/m4
    run autoreconf -i $project
    expect "$project: the macro needs no other file" status 0 no-stderr 'warning|error'
done

if [[ $NVCC = *" "* ]]; then
    skip "the macro alone builds a Libtool library" "Libtool cannot link from a path with a space"
else
    run sh -c 'cd library && ./configure && make && nm -D --defined-only .libs/libscale.so'
    expect "the macro alone builds a Libtool library" status 0 stdout ' T scale$'
    echo 'int scale(float *, float, int); int main(void) { return scale(0, 2, 1); }' >user.c
    check "which a C program can link" cc user.c -Llibrary/.libs -lscale
fi

cd saxpy/build || exit

run ../configure --with-cuda=/nonexistent
expect "a named toolkit must exist" status 1 stderr '/nonexistent/bin/nvcc is not a working nvcc'

mkdir -p "$scratch/old/bin"
printf '#!/bin/sh\necho "Cuda compilation tools, release 11.5, V11.5.119"\n' >"$scratch/old/bin/nvcc"
chmod +x "$scratch/old/bin/nvcc"
run ../configure --with-cuda="$scratch/old"
expect "an old toolkit is refused, with its version" status 1 stderr '12\.0 or later.* is 11\.5'

run ../configure NVCC="$NVCC" --with-cuda-host-compiler=false
expect "a host compiler that nvcc rejects is an error" status 1 stderr 'compiles with none of: false'

run ../configure NVCC="$NVCC" --with-cuda-arch=sm_20
expect "an unsupported target lists the supported ones" \
    status 1 stderr 'does not support sm_20' stderr 'It supports: .*sm_80 .*sm_90'

mkdir "$scratch/links"
ln -s "$NVCC" "$scratch/links/nvcc"
run env -u NVCC CUDA_HOME="$scratch/old" PATH="$scratch/links:$PATH" \
    ../configure --with-cuda-arch='sm_90a,8.0'
expect "a search passes over an old toolkit and follows a link" status 0 stdout 'CUDA: +1[2-9]\.'
expect "targets are normalised and sorted" stdout 'GPU targets: +sm_80 sm_90a$'

run make
expect "a .cu file builds and links, quietly" status 0 stdout '^  NVCC +saxpy\.o$' no-stdout gencode
check "a second make has nothing to do" make -q saxpy
touch "$(find "$scratch/root" -name warpschool_cuda.h)"
run make -n
expect "a changed header rebuilds the .cu file" stdout 'saxpy\.cu'
make -s distclean >/dev/null
check "distclean leaves nothing" test -z "$(find . -type f)"
finish
