#!/bin/bash
# on-gpu.sh DIR: run in the build tree, packs the program, the course and the libraries that they
# need into DIR. On a machine with a GPU and the same CUDA toolkit and host compiler,
#
#   DIR/warpschool prove --backend gpu
#
# then proves the exercises on both backends, with nothing to build or install there.
set -eu
mkdir -p "${1:?usage: on-gpu.sh DIR}/libraries"
folder=$(cd "$1" && pwd)
make -s install-strip DESTDIR="$folder/root" >/dev/null

program=$(cd "$folder" && find root -type f -path '*/bin/warpschool')
ldd "$folder/$program" "$(find "$folder/root" -name harness)" |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+)\.so/ { print $3 }' | sort -u |
    xargs cp -t "$folder/libraries"

cat >"$folder/warpschool" <<EOF
#!/bin/sh
here=\$(cd "\$(dirname "\$0")" && pwd)
LD_LIBRARY_PATH=\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}\$here/libraries exec "\$here/$program" "\$@"
EOF
chmod +x "$folder/warpschool"
