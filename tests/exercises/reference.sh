#!/bin/bash
# Every reference solution passes its suite. `make check-proofs` adds the stubs and the mistakes.
exec "${top_builddir:-.}/warpschool" prove --solutions --tap
