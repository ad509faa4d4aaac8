## Benchmarks.

EXTRA_DIST += %D%/grading.sh
.PHONY: bench-grading
bench-grading: all
	NVCC='$(NVCC)' bash $(srcdir)/%D%/grading.sh '$(STUDENTS)' '$(TIMES)'

EXTRA_DIST += %D%/simulator.sh %D%/variety.cu %D%/everyday/cuda.cu %D%/everyday/opencl.c \
	%D%/everyday/tuned.inc %D%/everyday/unseen.inc %D%/everyday/workloads.h
bench-simulator: all
	bash $(srcdir)/%D%/simulator.sh $(SECTIONS)

EXTRA_DIST += %D%/verdicts.sh
.PHONY: bench bench-simulator bench-verdicts
## One after the other, even with -j.
bench: all
	$(MAKE) $(AM_MAKEFLAGS) -j1 bench-simulator bench-verdicts
bench-verdicts: all
	NVCC='$(NVCC)' bash $(srcdir)/%D%/verdicts.sh $(EXERCISES)
