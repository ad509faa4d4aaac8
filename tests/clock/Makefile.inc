## The model of time, against recordings of real GPUs. See README.md.
CLOCK_TESTS = %D%/clocks.sh
SLOW_TESTS += $(CLOCK_TESTS)
EXTRA_DIST += $(CLOCK_TESTS) %D%/clocks.cu %D%/corpus.cu %D%/corpus.cuh %D%/course.sh \
	%D%/course.txt %D%/fitted_arithmetic.cu %D%/fitted_memory.cu %D%/probe_host.cu \
	%D%/probe_memory.cu %D%/probe_other.cu %D%/probe_pipes.cu %D%/unseen.cu
