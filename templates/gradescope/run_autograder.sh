#!/bin/bash
# Gradescope runs this as root for each submission, from the folder that holds source/.
set -uo pipefail
cd "$(dirname "$0")" || exit
[ -d source ] || cd .. || exit
mkdir -p results
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# There must be a result even if the container is stopped, so the bad news is written first.
not_graded() {
    jq -n --arg why "$1" '{score: 0, extra_data: {needs_attention: true}, output:
        ("NOT GRADED: \($why). This is no verdict on your work. " +
         "Submit again, or ask your instructor to rerun the autograder.")}' >results/results.json
}
not_graded "the autograder ran out of time or memory"

# The container allows no namespaces, so mode bits hide all this from the student's user.
chmod o+x .
chmod 700 source submission results warpschool/reference

# One job at a time keeps within the container's memory.
warpschool/warpschool grade --student submission --course source/course.ini --isolation user \
    --jobs 1 --out "$work/out"
if jq -f source/results.jq "$work/out/grades.json" >"$work/results.json"; then
    cp "$work/results.json" results/results.json
else
    not_graded "the autograder failed"
fi
