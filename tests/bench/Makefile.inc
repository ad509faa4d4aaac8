## Benchmarks.

EXTRA_DIST += %D%/grading.sh
.PHONY: bench-grading
bench-grading: all
	NVCC='$(NVCC)' bash $(srcdir)/%D%/grading.sh $(STUDENTS)

EXTRA_DIST += %D%/verdicts.sh
.PHONY: bench bench-verdicts
bench: bench-verdicts
bench-verdicts: all
	NVCC='$(NVCC)' bash $(srcdir)/%D%/verdicts.sh $(EXERCISES)
