#!/bin/bash
# The first chapter's notebook, executed as it is shipped and with a learner's changes.
# shellcheck source=tests/exec/exec.sh
. "$(dirname "$0")/exec.sh"
python=$clients/venv/bin/python
[ -x "$python" ] || skip_all "Jupyter is not installed"
export IPYTHONDIR=$scratch/ipython JUPYTER_RUNTIME_DIR=$scratch/jupyter
export WARPSCHOOL_WORKSPACE=$scratch/course
warpschool init course >/dev/null
notebook=$top_srcdir/docs/first-steps.ipynb
chapter=$top_srcdir/reference/01-first-steps

# What the first cell installs in Colab.
PYTHONPATH=$top_srcdir/python run "$python" "$here/execute.py" "$notebook" "$chapter"
expect "every cell runs" status 0 no-stdout Traceback
expect "a cell of CUDA C prints what its kernel does" stdout '^thread 3 of block 1$'
expect "a mistake has the cell's line" stdout 'cell.cu:[0-9]+: error: out-of-bounds' \
    stdout '^\[exit status 1\]'
expect "a lesson is shown" stdout 'A CUDA program runs on two processors'
expect "an answer has its verdict, and the report" stdout '^answered .*PASS.* vector_add' \
    stdout '^answered .*<iframe.* srcdoc=' no-stdout '^answered .*FAIL'
expect "a wrong answer fails at its line" stdout '^mistaken .*FAIL.* vector_add' \
    stdout '^mistaken .*cell.cu:[0-9]+'
for folder in "$chapter"/*/; do
    name=$(basename "$folder")
    check "it has $name, from today's stub" cmp <(tail -n +2 "$folder/stub.cu") <(
        jq -j --arg magic "%%exercise $name" \
            '.cells[].source | select(.[0] == $magic + "\n") | .[1:][], "\n"' "$notebook")
done

run warpschool check vector_add --file answered.ipynb
expect "the saved notebook can be handed in" status 0 stdout PASS

if toolkit_is_before 13.0; then
    skip "a kernel that runs under exec" "this build of cuda.core needs CUDA 13"
else
    run warpschool exec -- "$python" "$here/execute.py" "$here/with_cuda_core.py"
    expect "in a kernel that runs under exec, a finding is in the cell" status 1 \
        stdout 'error: out-of-bounds' stdout 'tile\[t\] = values' stdout "of 'values'"
fi
finish
