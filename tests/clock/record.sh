#!/bin/bash
# Prints a recording of this machine's GPU: record.sh >h100.tsv. It builds in the working folder.
set -eu -o pipefail
here=$(cd "$(dirname "$0")" && pwd)
echo "# $(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader): part, case, microseconds"
for part in probes fitted unseen; do
    "$here/corpus.sh" "$part" "${NVCC:-nvcc}" -arch=native -o "corpus_$part"
    "./corpus_$part" 11 | sed "s/^/$part\t/"
done
