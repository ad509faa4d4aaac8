#!/bin/bash
# Mistakes with virtual memory and with the nodes of graphs.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

check_cases mappings.cu
if toolkit_is_before "CUDA 12.3"; then
    skip graphs.cu "it needs CUDA 12.3"
else
    check_cases graphs.cu
fi
finish
