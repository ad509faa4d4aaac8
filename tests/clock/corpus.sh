#!/bin/bash
# corpus.sh PART COMMAND...: runs the command with the sources of probes, fitted or unseen after it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
part=$1
shift
case $part in
probes) sources=("$here"/probe_*.cu) ;;
*)
    "$here/course.sh" "$part" >"course_$part.cu"
    sources=("$here/$part"*.cu "course_$part.cu")
    ;;
esac
exec "$@" -std=c++17 "$here/corpus.cu" "${sources[@]}"
