#!/bin/bash
# course.sh fitted|unseen: prints one CUDA file with those lines of course.txt. Each of the course's
# files gets a namespace, and its entry point a name of its own.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

emit_file() {
    local exercise=$1 variant=$2 arguments=$3 file
    file=$(find "$here"/../../reference/*/"$exercise" -name "$variant.cu")
    echo "#define $exercise ${exercise}_$variant"
    echo "namespace ${exercise}_${variant}_file {"
    cat "$here"/../../exercises/*/"$exercise"/*.cuh "$file" 2>/dev/null |
        grep -vE '^#(include|pragma once|(ifndef|define) .*_CUH|endif)'
    echo "CASES(course) { TIME(\"course-$exercise/$variant\", $exercise($arguments)); }"
    echo "}"
    sed -n 's/^#define \([A-Za-z_0-9]*\).*/#undef \1/p' "$file"
    echo "#undef $exercise"
}

printf '#include <%s>\n' cuda_fp16.h cuda_pipeline.h math.h mma.h stdint.h
echo "#include \"$here/corpus.cuh\""
while read -r part exercise variants _ arguments; do
    [ "$part" = "$1" ] || continue
    for variant in ${variants//,/ }; do
        emit_file "$exercise" "$variant" "$arguments"
    done
done <"$here/course.txt"
