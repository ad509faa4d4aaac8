#!/bin/bash
# Gradescope runs this once, as root, to build the autograder's image. Arguments go to configure.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
course=$source/../warpschool

if ! command -v jq >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq jq
fi

# Students' code runs as another user, who must reach the compiler and the harness.
umask 022
mkdir -p "$course"
tar -xzf "$source/handout.tar.gz" -C "$course" --strip-components=1 --no-same-owner
[ ! -d "$source/reference" ] || cp -r "$source/reference" "$course"
"$course/bootstrap" teach "$@" </dev/null
