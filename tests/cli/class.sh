# shellcheck shell=bash
# What the tests of class grading share. Source it in place of tap.sh.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

warpschool grade --help &>/dev/null || skip_all "class grading is not built"
bwrap --unshare-net --unshare-pid --ro-bind / / true 2>/dev/null ||
    skip_all "bubblewrap does not work here"
export WARPSCHOOL_CACHE=$tap_dir/cache

reference=$top_srcdir/reference/01-first-steps/vector_add

# hand_in PATH: standard input becomes that file.
hand_in() {
    mkdir -p "$(dirname "$1")" && cat >"$1"
}

# answer [GUARD] [HOST-CODE]: a vector_add, right unless the arguments spoil it.
answer() {
    cat <<END
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (${1:-i < n})
        c[i] = a[i] + b[i];
}
extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    ${2-}
    if (n > 0)
        add<<<(n + 127) / 128, 128>>>(a, b, c, n);
}
END
}

stub() {
    cat "$reference/stub.cu"
}

# graded STUDENT JQ-CONDITION [OUT]: holds of that student in grades.json.
graded() {
    local student
    student=$(jq --arg name "$1" '.students[] | select(.student == $name)' "${3:-out}/grades.json")
    echo "$student"
    [ "$(jq "$2" <<<"$student")" = true ]
}
