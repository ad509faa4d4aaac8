noinst_LIBRARIES += %D%/libjudge.a

## The course, and building from it.
%C%_libjudge_a_SOURCES = \
	%D%/advice.c %D%/advice.h %D%/asm_lines.c %D%/asm_lines.h %D%/cache.c %D%/cache.h \
	%D%/course.c %D%/course.h %D%/headers.c %D%/headers.h \
	%D%/names.c %D%/nvcc.c %D%/nvcc.h %D%/places.c %D%/places.h \
	%D%/replay.c %D%/replay.h %D%/scaffold.c %D%/scaffold.h

## Running a suite, and what comes of it.
%C%_libjudge_a_SOURCES += \
	%D%/buffers.c %D%/call.c %D%/cases.c %D%/compare.c %D%/feeding.c %D%/gpu.c %D%/gpu.h \
	%D%/gpu_session.c %D%/host.c %D%/judge.c %D%/judge.h %D%/large.c %D%/library.c %D%/orders.c \
	%D%/narrow_reals.c %D%/pattern.c \
	%D%/problems.c %D%/progress.c %D%/progress.h %D%/repeating.c %D%/repeating.h %D%/first_nan.c %D%/runaway.c %D%/sampled.c \
	%D%/session.c %D%/speed.c %D%/speed.h %D%/technique.c %D%/trial.h %D%/verdict.c

## What an instructor's exercise may ask for, and the answers that come back.
%C%_libjudge_a_SOURCES += \
	%D%/answer.c %D%/answer.h %D%/binary_output.c %D%/figures.c %D%/figures.h %D%/given.c \
	%D%/given.h %D%/linkage.c %D%/linkage.h %D%/notebook.c %D%/notebook.h %D%/output.c \
	%D%/output.h %D%/parts.c %D%/parts.h %D%/program_cases.c %D%/program_run.c \
	%D%/program_run.h %D%/scaffold_program.c %D%/slips.c %D%/slips.h %D%/terms.c %D%/terms.h \
	%D%/trimming.c %D%/trimming.h

## Metrics that take a run of their own.
%C%_libjudge_a_SOURCES += %D%/bypasses.c %D%/reloads.c %D%/stopwatch.c %D%/children.c %D%/shares.c \
	%D%/pipelines.c

pkglibexec_PROGRAMS += %D%/harness
%C%_harness_SOURCES = %D%/harness.c %D%/protocol.h
%C%_harness_CFLAGS = $(BASE_CFLAGS)
%C%_harness_LDADD = $(LIBFFI_LIBS) -ldl

judgeheaderdir = $(pkgdatadir)/lib/judge
dist_judgeheader_DATA = %D%/suite.h %D%/editor.cuh
