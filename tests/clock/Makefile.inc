## The model of time, against recordings of real GPUs. docs/performance.md describes it.
CLOCK_TESTS = %D%/clocks.sh %D%/recordings.sh
SLOW_TESTS += $(CLOCK_TESTS)
EXTRA_DIST += $(CLOCK_TESTS) %D%/clocks.cu %D%/corpus.cu %D%/corpus.cuh %D%/corpus.sh \
	%D%/course.sh %D%/course.txt %D%/fitted_arithmetic.cu %D%/fitted_memory.cu \
	%D%/probe_host.cu %D%/probe_memory.cu %D%/probe_other.cu %D%/probe_pipes.cu %D%/unseen.cu \
	%D%/plot.awk %D%/predict.sh %D%/record.sh %D%/score.awk %D%/h100.tsv %D%/h200.tsv
CLEANFILES += fitted.txt unseen.txt course_fitted.cu course_unseen.cu model.svg

.PHONY: bench-model
bench-model: all
	for part in fitted unseen; do \
	  PATH="$$PWD:$$PATH" $(srcdir)/%D%/predict.sh h100 $$part >$$part.txt && \
	  $(AWK) -f $(srcdir)/%D%/score.awk $$part.txt || exit; done
	$(AWK) -f $(srcdir)/%D%/plot.awk fitted.txt unseen.txt >model.svg
