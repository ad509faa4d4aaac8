#!/bin/bash
# Mistakes with a second device, and their correct neighbours.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

check_cases devices.cu --gpus 2

run warpschool run --gpus 2 "$here/devices.cu" -- default_streams_are_apart
expect "a finding names both devices" stderr "in device 1's default" stderr "in device 0's default"

run warpschool run --gpus 17 "$here/devices.cu"
expect "too many devices" status 2 stderr 'from 1 to 16'
finish
