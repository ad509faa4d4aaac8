#!/bin/bash
# Every reference solution passes its suite. proofs.sh adds the stubs and the mistakes.
exec "${top_builddir:-.}/warpschool" prove --solutions --tap
