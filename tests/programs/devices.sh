#!/bin/bash
# Mistakes with a second device, and their correct neighbours.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

check_cases devices.cu --gpus 2

run warpschool run --gpus 17 "$here/devices.cu"
expect "too many devices" status 2 stderr 'from 1 to 16'
finish
