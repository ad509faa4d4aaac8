#!/bin/bash
# The learner's own attempts. One that is not started is skipped.
# A failure is in the TAP; from the status, Automake would count it again as an error.
"${top_builddir:-.}/warpschool" check --tap || [ $? -eq 1 ]
