# shellcheck shell=bash
# TAP for shell tests. Source it, and the script runs in an empty folder, $scratch, with the
# built warpschool first on PATH. To run one by hand: cd BUILD && bash ../tests/cli/NAME.sh
#
#   run warpschool list --json
#   expect "lists vector_add" status 0 stdout '"vector_add"' no-stderr .
#   check "leaves no file" test ! -e stray
#   finish

set -u
top_srcdir=${top_srcdir:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
top_builddir=${top_builddir:-$PWD}
PATH=$top_builddir:${NVCC:+${NVCC%/*}:}$PATH
# A make that a test starts must not inherit the list of tests.
unset MAKEFLAGS MAKELEVEL

tap_dir=$(mktemp -d)
tap_count=0
tap_failed=0
scratch=$tap_dir/scratch
stdout=$tap_dir/stdout
stderr=$tap_dir/stderr
status=0
mkdir "$scratch" && cd "$scratch" && touch "$stdout" "$stderr" || exit 1

# A test that starts a server redefines this.
cleanup() { :; }
trap 'cleanup; chmod -R u+rwX "$tap_dir"; rm -rf "$tap_dir"' EXIT

# toolkit_is_before "CUDA VERSION"
toolkit_is_before() {
    local own
    own=$(sed -n 's/.*CUDA_VERSION "\(.*\)"/\1/p' "$top_builddir/configured.h")
    ! printf '%s\n' "${1#CUDA }" "$own" | sort -C -V
}

# run COMMAND...: leaves its exit status in $status and its output in the files $stdout, $stderr.
run() {
    status=0
    "$@" >"$stdout" 2>"$stderr" </dev/null || status=$?
}

# check NAME COMMAND...: one test, which passes if the command succeeds.
check() {
    local name=$1
    shift
    tap_count=$((tap_count + 1))
    if "$@" >"$tap_dir/said" 2>&1; then
        echo "ok $tap_count - $name"
    else
        echo "not ok $tap_count - $name"
        tap_failed=1
        { echo "failed: $*" && head -n 100 "$tap_dir/said"; } | sed 's/^/# /'
    fi
}

tap_last_run_meets() {
    while [ $# -gt 0 ]; do
        case $1 in
        status) [ "$status" -eq "$2" ] ;;
        stdout) grep -Eq -- "$2" "$stdout" ;;
        stderr) grep -Eq -- "$2" "$stderr" ;;
        no-stdout) ! grep -Eq -- "$2" "$stdout" ;;
        no-stderr) ! grep -Eq -- "$2" "$stderr" ;;
        *) false ;;
        esac || {
            echo "wanted $1 $2; the status was $status"
            tail -n 40 "$stdout" "$stderr"
            return 1
        }
        shift 2
    done
}

# expect NAME [status N | stdout RE | stderr RE | no-stdout RE | no-stderr RE]...: one test of
# the last run. Patterns are grep -E's.
expect() {
    check "$1" tap_last_run_meets "${@:2}"
}

# skip NAME REASON
skip() {
    tap_count=$((tap_count + 1))
    echo "ok $tap_count - $1 # SKIP $2"
}

# skip_all REASON: before the first test.
skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

# The last command of every script.
finish() {
    echo "1..$tap_count"
    return "$tap_failed"
}
