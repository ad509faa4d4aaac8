#!/bin/bash
# prelude.sh LIB: prints the C string that compiled kernels start with. It is the simulator's own
# account of each instruction, less the tables that choose one and the handlers that interpret it.
set -euo pipefail
cd "$1"

echo '#include "sim/native/emitter.h"'
echo 'const char native_prelude[] ='
{
    cat <<'END'
#define G_GNUC_UNUSED __attribute__((unused))
#define G_PI 3.14159265358979323846
#define G_LN2 0.69314718055994530942
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) ((x) > (high) ? (high) : (x) < (low) ? (low) : (x))
#define IMPLEMENT(...)
#define IMPLEMENT_PARTS(...)
END
    cat ptx/types.h sim/lanes.h sim/isa/{mode,number,expression,plumbing}.h
    cat sim/exec/copy_half.h sim/native/{io,support}.h
    # A function that takes a warp's registers is the interpreter's.
    sed -E '/^(const Rule |RARE_HANDLER|static .*Lanes \*)/,/^}/d; /^CHAIN/d' \
        sim/isa/{move,integer,bits,compare,float,approximate,half,convert}.c
} | sed -E '/^#include "/d; s/[\\"]/\\&/g; s/.*/"&\\n"/'
echo ';'
