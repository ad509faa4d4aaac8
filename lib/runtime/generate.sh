#!/bin/sh
# Derives the mechanical parts of the stand-in from the toolkit's preprocessed headers, on stdin.
#   generate.sh missing|aliases|driver-errors
set -eu
export LC_ALL=C

functions() {
    tr '\n' ' ' | grep -oE '\b(cudaError_t|CUresult|cudaChannelFormatDesc) +cu[A-Za-z0-9_]+ *\(' |
        sed -E 's/^[^ ]+ +//; s/ *\($//' | sort -u
}

case $1 in
missing) # Every function stops the program, unless a real definition overrides it.
    echo '_Noreturn void stop_unsupported(const char *name);'
    echo '#define MISSING(f) __attribute__((weak, visibility("default"))) void f(void);' \
        'void f(void) { stop_unsupported(#f); }'
    functions | sed 's/.*/MISSING(&)/'
    ;;
aliases) # The names used with a per-thread default stream. The device sees which are imported.
    { functions && echo __cudaLaunchKernel; } | sed 's/.*/&_ptsz = &; &_ptds = &;/'
    ;;
driver-errors)
    echo 'static const char *const driver_errors[ERROR_CODES] = {'
    sed -nE 's/^ *(CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+) *= *([0-9]+).*/    [\2] = "\1",/p'
    echo '};'
    ;;
esac
