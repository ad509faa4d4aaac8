#!/bin/sh
# Derives the mechanical parts of the stand-in from the toolkit's preprocessed headers, on stdin.
#   generate.sh missing|per-thread|driver-errors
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
per-thread) # The names that a program with a per-thread default stream calls. Each says so, and goes on.
    echo '#include "runtime/standin.h"'
    echo '#pragma GCC diagnostic ignored "-Wdeprecated-declarations"'
    echo '#define PER_THREAD(f, plain, parameters, arguments) EXPORT int f parameters;' \
        'int f parameters { per_thread_depth++; int result = (int)plain arguments;' \
        'per_thread_depth--; return result; }'
    tr '\n' ' ' | grep -oE '\b(cudaError_t|CUresult) +cu[A-Za-z0-9_]+_pt(sz|ds) *\([^()]*\)' |
        sed -E 's/^[^ ]+ +//' | sort -u -t '(' -k 1,1 | awk -F '[()]' '{
            name = $1; sub(/ +$/, "", name); arguments = ""
            count = split($2, parameters, ",")
            for (i = 1; i <= count; i++) {
                sub(/ +$/, "", parameters[i]); sub(/.*[ *]/, "", parameters[i])
                arguments = arguments (i > 1 ? ", " : "") parameters[i]
            }
            plain = substr(name, 1, length(name) - length("_ptsz"))
            print "PER_THREAD(" name ", " plain ", (" $2 "), (" arguments "))"
        }'
    ;;
driver-errors)
    echo 'static const char *const driver_errors[ERROR_CODES] = {'
    sed -nE 's/^ *(CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+) *= *([0-9]+).*/    [\2] = "\1",/p'
    echo '};'
    ;;
esac
