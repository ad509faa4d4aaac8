#!/bin/bash
# Every solution passes, and every stub and recorded mistake fails for its stated reason.
exec "${top_builddir:-.}/warpschool" prove --tap
