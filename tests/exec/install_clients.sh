#!/bin/bash
# Installs into .clients/ the real clients that the tests of exec run, and linters that apt lacks.
# PyCUDA and actionlint have no wheels, so they come from conda-forge, where there is a conda client.
set -euo pipefail
cd "$(dirname "$0")/../.."
pins=tests/exec/requirements.txt

if ! cmp -s "$pins" .clients/installed.txt; then
    echo "==> Installing CUDA's Python clients into .clients/, from PyPI"
    python3 -m venv .clients/venv
    .clients/venv/bin/pip install --quiet --no-compile --only-binary :all: -r "$pins"
    cp "$pins" .clients/installed.txt
fi

conda=$(type -P micromamba mamba conda | head -n 1) || true
if [ -n "$conda" ] && [ ! -x .clients/pycuda/bin/python ]; then
    echo "==> Installing PyCUDA into .clients/, from conda-forge"
    "$conda" create --yes --quiet --prefix "$PWD/.clients/pycuda" --override-channels \
        --channel conda-forge python=3.11 pycuda=2025.1.1
fi

if [ -n "$conda" ] && [ ! -x .clients/actionlint/bin/actionlint ]; then
    echo "==> Installing actionlint into .clients/, from conda-forge"
    "$conda" create --yes --quiet --prefix "$PWD/.clients/actionlint" --override-channels \
        --channel conda-forge actionlint
fi
