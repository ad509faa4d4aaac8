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
run warpschool run -O0 "$here/host_data.cu" -- race_on_a_field
expect "does not take a field for an element" stderr 'writes byte 28 of'
run warpschool run -G "$here/host_data.cu" -- race_on_a_field
expect "and with -G finds its element" stderr 'writes byte 4 of element 2 of'
run warpschool run -G "$here/host_data.cu" -- field_past_the_end
expect "counts whole structs in an overrun" stderr 'element 5 of .* has 5 \(of 12 bytes each\)'
finish
