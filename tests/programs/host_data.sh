#!/bin/bash
# What the host does with its own memory and with results, whether or not its code is optimised.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

[ "$(uname -m)" = x86_64 ] || skip_all "only x86-64 hosts can be watched"
check_cases host_data.cu -O2
check_cases host_data.cu -O0

run warpschool run -O0 "$here/host_data.cu" -- unwritten_tail_checked_much_later
expect "shows the use, and advises what fits" stderr 'note: the host uses it here' \
    stderr 'round the count of blocks up'
finish
