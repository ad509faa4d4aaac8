#!/bin/bash
# What the projects promise after a pass: a network that learns, and the real GPT-2.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
export LC_ALL=C.UTF-8 WARPSCHOOL_WORKSPACE=$scratch/course
warpschool init course >/dev/null
lessons=course/exercises/19-projects answers=$top_srcdir/reference/19-projects

run warpschool run $lessons/train_mlp/spirals.cu "$answers/train_mlp/solution.cu"
expect "the network learns the spirals" status 0 stdout '^(18.|19.) of 192' no-stderr .

generate() {
    run warpschool generate --backend sim "$@"
}

generate Hello
expect "generate waits for a pass" status 1 stderr 'gpt2 must pass first'
cp "$answers/gpt2/solution.cu" $lessons/gpt2/gpt2.cu
generate ''
expect "an empty prompt is refused" status 2 stderr 'the prompt must be'
generate --model ../nowhere Hello
expect "a path is never taken for a name on the hub" status 2 stderr 'neither a folder nor'

# A hub of our own, with one model whose weights are damaged in turn.
model="hub/lab/tiny/resolve/main"
mkdir -p $model
configure() {
    echo '{"model_type": "gpt2", "activation_function": "gelu_new", "n_layer": 1, "n_embd":' "$1" \
        ', "n_head":' $(($1 / 64)) ', "vocab_size": 2, "eos_token_id": 1}' >$model/config.json
}
from_own_hub() {
    rm -rf models
    WARPSCHOOL_CACHE=${WARPSCHOOL_CACHE:-$HOME/.cache/warpschool} XDG_CACHE_HOME=$scratch/models \
        HF_ENDPOINT=file://$scratch/hub generate --model "$1" a
}
weights() {
    printf "\\x$(printf %x ${#1})\\0\\0\\0\\0\\0\\0\\0%s%8s" "$1" '' >$model/model.safetensors
}
echo '{"a": 0}' >$model/vocab.json
touch $model/merges.txt

from_own_hub lab/absent
expect "a model that the hub lacks is named" status 2 stderr "'lab/absent' is not a folder"
check "and leaves no part of a file" test -z "$(find models -type f)"
configure 1600
from_own_hub lab/tiny
expect "one too wide is refused before its weights are fetched" status 2 \
    stderr 'a width of 1600' no-stderr safetensors
configure 64
echo 'version https://git-lfs.github.com/spec/v1' >$model/model.safetensors
from_own_hub lab/tiny
expect "weights that are something else are refused" status 2 stderr 'not a safetensors file'
while read -r type end words; do
    weights '{"h.0.ln_1.weight": {"dtype": "'"$type"'", "data_offsets": [0, '"$end"']}}'
    generate --model $model a
    expect "weights: $words" status 2 stderr "$words"
done <<'END'
F32 256 is cut short
F16 8 should be 64 floats of type F32
END
weights '{}'
generate --model $model a
expect "a missing tensor is named" status 2 stderr 'has no tensor h.0.ln_1.weight'

# These texts are those of Hugging Face's transformers 5.17, decoding greedily.
generate --tokens 12 "Zoë's café  sold 1,024 crêpes in 東京; we'll"
if grep -q 'could not be downloaded' "$stderr"; then
    skip "the real GPT-2" "the model hub is out of reach"
else
    expect "the real GPT-2 runs with no finding" status 0 no-stderr 'error|warning'
    check "and writes what the reference implementation does" diff "$stdout" - <<'END'
Zoë's café  sold 1,024 crêpes in 東京; we'll be back to you soon.

The next day,
END
    generate --tokens 6 --temperature 2 --no-checks "Alan Turing was a"
    expect "a temperature leaves the likeliest path" status 0 stdout '^Alan Turing was a.' \
        no-stdout 'brilliant mathematician, and'
    generate --tokens 1023 "Two words"
    expect "a text longer than the context is refused" status 2 stderr 'the prompt has 2 tokens'
fi
finish
