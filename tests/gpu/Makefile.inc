## What only a real GPU can show. No other target runs these.
GPU_TESTS = %D%/learner.sh %D%/recordings.sh %D%/sanitizer.sh
EXTRA_DIST += $(GPU_TESTS) %D%/add.cu

.PHONY: check-gpu
check-gpu: all
	$(MAKE) $(AM_MAKEFLAGS) check-am TESTS='$(GPU_TESTS)'
