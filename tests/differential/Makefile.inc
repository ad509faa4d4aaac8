## The simulator against recordings of a real GPU. The .recorded files are written by
## `make record-differential`, on compute capability 9.0, and replayed by `make check` anywhere.
DIFFERENTIAL_CASES = %D%/cases.c %D%/cases.h %D%/kernels.c %D%/values.c

check_PROGRAMS += %D%/replay %D%/record %D%/handlers
%C%_replay_SOURCES = %D%/replay.c %D%/simulate.c $(DIFFERENTIAL_CASES)
%C%_replay_LDADD = $(INTERNAL_LIBS) $(SYSTEM_LIBS)
%C%_record_SOURCES = %D%/record.c $(DIFFERENTIAL_CASES)
%C%_record_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
%C%_record_LDADD = $(GLIB_LIBS) -ldl -lm
%C%_handlers_SOURCES = %D%/handlers.c $(DIFFERENTIAL_CASES)

check_PROGRAMS += %D%/engines
%C%_engines_SOURCES = %D%/engines.c %D%/memory_kernels.c %D%/memory_kernels.h
SLOW_TESTS += %D%/engines.sh
EXTRA_DIST += %D%/engines.sh

QUICK_DIFFERENTIAL_TESTS = %D%/handlers %D%/matrices_and_textures.sh
TESTS += $(QUICK_DIFFERENTIAL_TESTS)
SLOW_TESTS += %D%/replay.sh %D%/sparse_and_im2col.sh
EXTRA_DIST += %D%/replay.sh %D%/forms.txt %D%/forms.recorded %D%/textures.cu %D%/textures.recorded \
	%D%/matrices_and_textures.sh %D%/math_library.cu %D%/surfaces.cu %D%/wmma.cu \
	%D%/hopper.cu %D%/hopper.recorded %D%/hopper_cases.cuh %D%/sparse_and_im2col.sh \
	%D%/sparse.cu %D%/sparse.recorded %D%/im2col.cu %D%/im2col.recorded \
	%D%/mipmaps.cu %D%/mipmaps.recorded
RECORDED_WHOLE = %D%/textures %D%/mipmaps %D%/hopper %D%/sparse %D%/im2col
CLEANFILES += $(RECORDED_WHOLE)

record-differential: %D%/record$(EXEEXT)
	for program in $(RECORDED_WHOLE); do \
	  $(NVCC) -ccbin '$(CUDA_HOST_COMPILER)' -gencode=arch=compute_90a,code=sm_90a \
	    -L'$(CUDA_LIBDIR)' -o $$program $(srcdir)/$$program.cu -lcuda && \
	  $$program >$$program.new && mv $$program.new $(srcdir)/$$program.recorded || exit; \
	done
	%D%/record $(srcdir)/%D%/forms.txt >%D%/forms.new && \
	  mv %D%/forms.new $(srcdir)/%D%/forms.recorded
.PHONY: record-differential
