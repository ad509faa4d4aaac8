## One non-recursive build. Each directory describes itself in its Makefile.inc, by appending
## to the variables below.

ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(CHECK_CFLAGS) \
	$(LIBDW_CFLAGS) $(LIBARCHIVE_CFLAGS) $(LZ4_CFLAGS) $(ZSTD_CFLAGS) $(LIBFFI_CFLAGS)
## What is loaded into a learner's program takes BASE_CFLAGS: it cannot carry a sanitizer.
BASE_CFLAGS = -std=c11 $(OPTIMIZE) $(WARN_CFLAGS)
AM_CFLAGS = $(BASE_CFLAGS) $(SANITIZER_CFLAGS)
## Lane loops must vectorise, and must round as the GPU does: no fused operation unless asked.
SIM_CFLAGS = $(AM_CFLAGS) $(OPTIMIZE_SIM) -ftree-vectorize -ffp-contract=off -fno-math-errno \
	-fno-trapping-math -fno-strict-aliasing

## In the order of their dependencies, which point one way.
INTERNAL_LIBS = lib/grade/libgrade.a lib/inspect/libinspect.a lib/judge/libjudge.a \
	lib/device/libdevice.a lib/clock/libclock.a lib/observers/libobservers.a lib/sim/libsim.a lib/ptx/libptx.a \
	lib/gpu/libgpu.a lib/base/libbase.a lib/helper/libhelper.la
SYSTEM_LIBS = $(GLIB_LIBS) $(JANSSON_LIBS) $(CHECK_LIBS) $(LIBDW_LIBS) $(LIBARCHIVE_LIBS) \
	$(LIBCSV_LIBS) $(LZ4_LIBS) $(ZSTD_LIBS) $(IBERTY_LIBS) $(LIBFFI_LIBS) -ldl -lm

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
check_LIBRARIES =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
dist_doc_DATA = NEWS README.md
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .gitignore LICENSE bootstrap tests/matrix.sh
## TESTS is what a learner's `make check` runs: quick, and with the course's packages alone.
TESTS =
SLOW_TESTS =

aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = m4/ax_cuda.m4

## Every test speaks TAP.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	NVCC='$(NVCC)';

## Cancels make's own rule, which would take a folder for a script to be made from FOLDER.sh.
%: %.sh

@CUDA_RULES@
.cu.o: ; $(CUDA_COMPILE)
AM_NVCCFLAGS = -I$(srcdir)/lib/helper

AM_DISTCHECK_CONFIGURE_FLAGS = NVCC='$(NVCC)' --with-cuda-host-compiler='$(CUDA_HOST_COMPILER)'

## `make check` is the quick part; check-all is everything.
PROJECT_TESTS ?= $(SLOW_TESTS) $(filter-out $(EXERCISE_TESTS),$(TESTS))
SANITIZED_TESTS ?= $(UNIT_TESTS) $(PROGRAM_TESTS) $(QUICK_DIFFERENTIAL_TESTS) tests/cli/grade.sh
.PHONY: check-all check-project check-sanitized
check-all: all
	@status=0; for target in check-project check-sanitized; do \
	  $(MAKE) $(AM_MAKEFLAGS) $$target || status=1; \
	done; exit $$status
check-project: all
	$(MAKE) $(AM_MAKEFLAGS) check-am TESTS='$(PROJECT_TESTS)'

## One build serves both to prove the distribution and to run tests under the sanitizers. It is made
## outside this tree, whose path may have a space: Libtool cannot install to one.
check-sanitized:
	$(TEMPORARY_DISTDIR) && cd "$$work/source" && \
	  ./configure --quiet $(AM_DISTCHECK_CONFIGURE_FLAGS) && \
	  $(MAKE) $(AM_MAKEFLAGS) distcheck TESTS='$(SANITIZED_TESTS)' \
	    DISTCHECK_CONFIGURE_FLAGS="--quiet --enable-sanitizers CC='$(CC)' CFLAGS='-O1 -g1'"

## Puts the distribution in $work/source, for the rest of a recipe's line.
TEMPORARY_DISTDIR = work=$$(mktemp -d) && trap 'chmod -R u+w "$$work"; rm -rf "$$work"' EXIT && \
	$(MAKE) $(AM_MAKEFLAGS) -s distdir distdir="$$work/source" top_distdir="$$work/source"

## An installed copy goes on using the nvcc that it was configured with.
install-exec-hook:
	@case '$(NVCC)' in '$(abspath $(srcdir))'/*) \
	  echo "Keep $(CUDA_ROOT): the installed warpschool compiles with it." >&2;; esac

.PHONY: print-lint-flags
print-lint-flags: $(BUILT_SOURCES)
	@echo "-Ilib -Ilib/helper -I'$(abs_top_builddir)' $(DEFS) $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) $(BASE_CFLAGS)"

## What configure found, for the C code. Directories are only final at make time.
BUILT_SOURCES += configured.h
CLEANFILES += configured.h configured.stamp
configured.h: configured.stamp ; @:
configured.stamp: Makefile
	$(AM_V_GEN)printf '#define WS_%s "%s"\n' \
	  NVCC '$(NVCC)' NVCCFLAGS '$(NVCCFLAGS)' CUDA_VERSION '$(CUDA_VERSION)' \
	  CUDA_ROOT '$(CUDA_ROOT)' CUDA_INCLUDEDIR '$(CUDA_INCLUDEDIR)' CUDA_LIBDIR '$(CUDA_LIBDIR)' \
	  CUDA_HOST_COMPILER '$(CUDA_HOST_COMPILER)' CUDA_ARCH_FLAGS '$(CUDA_ARCH_FLAGS)' \
	  CUDA_SUPPORTED_ARCHS '$(CUDA_SUPPORTED_ARCHS)' \
	  SRCDIR '$(abspath $(srcdir))' BUILDDIR '$(abs_top_builddir)' BINDIR '$(bindir)' \
	  LIBDIR '$(libdir)' INCLUDEDIR '$(includedir)' PKGDATADIR '$(pkgdatadir)' \
	  PKGLIBDIR '$(pkglibdir)' PKGLIBEXECDIR '$(pkglibexecdir)' DOCDIR '$(docdir)' >$@
	@cmp -s $@ configured.h || cp $@ configured.h

include lib/helper/Makefile.inc
include lib/base/Makefile.inc
include lib/gpu/Makefile.inc
include lib/ptx/Makefile.inc
include lib/sim/Makefile.inc
include lib/sim/isa/Makefile.inc
include lib/sim/rehearsal/Makefile.inc
include lib/sim/bet/Makefile.inc
include lib/sim/native/Makefile.inc
include lib/observers/Makefile.inc
include lib/clock/Makefile.inc
include lib/runtime/Makefile.inc
include lib/loader/Makefile.inc
include lib/device/Makefile.inc
include lib/device/libraries/Makefile.inc
include lib/judge/Makefile.inc
include lib/inspect/Makefile.inc
include lib/grade/Makefile.inc
include src/Makefile.inc
include python/Makefile.inc
include reference/Makefile.inc
include templates/Makefile.inc
include docs/Makefile.inc
include tests/exercises/Makefile.inc
include tests/unit/Makefile.inc
include tests/cli/Makefile.inc
include tests/exec/Makefile.inc
include tests/programs/Makefile.inc
include tests/differential/Makefile.inc
include tests/clock/Makefile.inc
include tests/gpu/Makefile.inc
include tests/bench/Makefile.inc
include tests/bench/gpu/Makefile.inc
