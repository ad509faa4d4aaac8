## Benchmarks.

EXTRA_DIST += %D%/grading.sh
.PHONY: bench-grading
bench-grading: all
	NVCC='$(NVCC)' bash $(srcdir)/%D%/grading.sh $(STUDENTS)
