#!/bin/bash
# What warpschool 1.0 wrote, in format1/, opens whole: a workspace, and a private exercise.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
old=$top_srcdir/tests/cli/format1
cp -R "$old"/* . && chmod -R u+w .
export WARPSCHOOL_EXERCISES=$scratch/private
unset WARPSCHOOL_WORKSPACE

run warpschool prove scale_by --backend sim
expect "a private exercise still proves itself" status 0 stdout '^0 of 3 proofs failed'

# Names that were free then, and that the course has since come to use.
for folder in 13-homework/merge 13-homework/ours; do
    mkdir -p clashing/reference/$folder
    cp private/reference/20-ours/scale_by/{exercise.ini,stub.cu} clashing/reference/$folder
done
selected() {
    WARPSCHOOL_EXERCISES=$scratch/clashing warpschool check "$1" --json |
        jq -er --arg names "$2" 'map(.name) | join(" ") | ., . == $names'
}
check "a private exercise keeps its name, and its chapter its number" selected 13 "merge ours"
check "a prefix keeps its meaning" selected stencil stencil_halo
check "and the later exercises answer to theirs" selected "stencil_3 19" "stencil_3d train_mlp gpt2"

cd workspace || exit 1
run warpschool init .
expect "init brings the workspace up to date" status 0 stdout ' 3 of yours left alone'
for file in exercises/*/{hello,vector_add,scale_by}/*.cu .warpschool/backups/*; do
    [ ! -e "$file" ] || check "$file is as it was" cmp "$file" "$old/workspace/$file"
done

run warpschool list --json
check "saved passes are judged again" jq -e 'map(select(.state != "not started") | [.name, .state]) ==
    [["hello", "passed"], ["vector_add", "failed"], ["scale_by", "passed"]]' "$stdout"
expect "and the learner is told why one changed" stderr 'vector_add no longer passes' \
    stderr 'wrong-value' no-stderr 'hello|scale_by'
run warpschool check vector_add --backend sim
expect "as often as they ask" status 1 stdout 'not changed this file' stderr 'Only the order'
echo '// thinking' >>exercises/01-first-steps/vector_add/vector_add.cu
run warpschool check vector_add --backend sim
expect "until they change the file" status 1 no-stdout 'not changed'

run warpschool hint vector_add
expect "a hint is about that verdict" stdout 'Hint 1 of 2 about the order'
run warpschool hint thread_index
expect "and hints go on from where they were" stdout 'Hint 3 of 3'

finish
