#!/bin/bash
# Automake has rules only for the programs in TESTS, and this one is too slow to be there.
exec "${top_builddir:-.}/tests/differential/engines"
