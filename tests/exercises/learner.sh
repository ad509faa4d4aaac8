#!/bin/bash
# The learner's own attempts. One that is not started is skipped.
exec "${top_builddir:-.}/warpschool" check --tap
