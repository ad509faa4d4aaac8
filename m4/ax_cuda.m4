# CUDA for Autoconf and Automake. This file stands alone: copy it into any project.
#
#   AX_CUDA([MINIMUM-VERSION], [FALLBACK-ARCH], [EXTRA-PREFIXES], [IF-NOT-FOUND])
#
# Finds nvcc, its headers and libraries, a host compiler that it accepts, the targets that it
# supports and the GPUs present. FALLBACK-ARCH is the target when there is no GPU (default: the
# oldest supported). With no nvcc that works, IF-NOT-FOUND runs (default: an error), and
# $ax_cuda_missing says why. Substitutes:
#
#   NVCC, NVCCFLAGS          the compiler's absolute path, and the user's flags
#   CUDA_VERSION             such as 12.4; CUDA_VERSION_MAJOR is 12
#   CUDA_ROOT, CUDA_INCLUDEDIR, CUDA_LIBDIR
#   CUDA_CPPFLAGS            for C or C++ that includes the toolkit's headers
#   CUDA_LDFLAGS, CUDA_LIBS  to link CUDA objects with the C or C++ compiler
#   CUDA_HOST_COMPILER       for nvcc's -ccbin
#   CUDA_SUPPORTED_ARCHS     every target of this nvcc, oldest first
#   CUDA_GPU_ARCHS           those of the GPUs present
#   CUDA_ARCHS               those to build for; CUDA_ARCH_FLAGS is their -gencode options
#   CUDA_RULES               see below
#
# It also sets the Automake conditional HAVE_CUDA, and allows AC_LANG_PUSH([CUDA]).
#
#   AX_CUDA_CHECK_LIB(LIBRARY, HEADER, FUNCTION, [IF-FOUND], [IF-NOT-FOUND])
#   AX_CUDA_SUMMARY
#
# These lines in Makefile.am (GNU make) let _SOURCES name .cu files:
#
#   @CUDA_RULES@
#   .cu.o: ; $(CUDA_COMPILE)
#   .cu.lo: ; $(CUDA_LTCOMPILE)      for Libtool libraries
#
# SPDX-License-Identifier: MIT

#serial 2

AC_LANG_DEFINE([CUDA], [cuda], [NVCC], [NVCC], [C++],
[ac_ext=cu
ac_cpp='"$NVCC" -ccbin "$CUDA_HOST_COMPILER" -E $NVCCFLAGS'
ac_compile='"$NVCC" -ccbin "$CUDA_HOST_COMPILER" -c $CUDA_ARCH_FLAGS $NVCCFLAGS conftest.$ac_ext >&AS_MESSAGE_LOG_FD'
ac_link='"$NVCC" -ccbin "$CUDA_HOST_COMPILER" -o conftest$ac_exeext $CUDA_ARCH_FLAGS $NVCCFLAGS conftest.$ac_ext -L"$CUDA_LIBDIR" $ax_cuda_libs >&AS_MESSAGE_LOG_FD'
ac_compiler_gnu=no
])
AC_DEFUN([AC_LANG_COMPILER(CUDA)], [])
AC_DEFUN([AC_LANG_PREPROC(CUDA)], [])

AC_DEFUN([AX_CUDA], [
AC_REQUIRE([AC_PROG_CC])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [use the CUDA toolkit in DIR])])
AC_ARG_WITH([cuda-host-compiler], [AS_HELP_STRING([--with-cuda-host-compiler=CXX],
  [the C++ compiler that nvcc runs (default: the first that it accepts)])])
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST],
  [targets such as sm_80,sm_90a, or native, or all (default: those of the GPUs present)])])

AC_LANG_PUSH([CUDA])
CUDA_ARCH_FLAGS=
_AX_CUDA_FIND_NVCC(m4_default([$1], [12.0]), [$3])
AC_LANG_POP([CUDA])
AS_IF([test -n "$NVCC"], [
  AC_LANG_PUSH([CUDA])
  _AX_CUDA_FIND_DIRECTORIES
  _AX_CUDA_FIND_GPUS
  _AX_CUDA_CHOOSE_ARCHS([$2])
  AC_LANG_POP([CUDA])
], [m4_default([$4], [AC_MSG_ERROR([$ax_cuda_missing])])])

m4_foreach_w([ax_name], [VERSION VERSION_MAJOR ROOT INCLUDEDIR LIBDIR CPPFLAGS LDFLAGS LIBS
  HOST_COMPILER SUPPORTED_ARCHS GPU_ARCHS ARCHS ARCH_FLAGS], [AC_SUBST([CUDA_]ax_name)])
m4_ifdef([AM_INIT_AUTOMAKE], [
  AM_CONDITIONAL([HAVE_CUDA], [test -n "$NVCC"])
  _AX_CUDA_RULES
])
])

# A toolkit that the user names must be usable. A search passes over one that is too old, or
# that cannot compile on this system.
AC_DEFUN([_AX_CUDA_FIND_NVCC], [
# Succeeds, setting NVCC and CUDA_VERSION, if its argument is an nvcc that is new enough.
ax_cuda_try_nvcc () {
  ax_cuda_path=`command -v "$[]1"` || return
  # nvcc finds its parts beside the name that it was called by, so a link to it must be followed.
  test -f "$ax_cuda_path.profile" || ax_cuda_path=`readlink -f "$ax_cuda_path"`
  ax_cuda_path=`cd "${ax_cuda_path%/*}" && pwd`/${ax_cuda_path@%:@@%:@*/}
  CUDA_VERSION=`"$ax_cuda_path" --version 2>&AS_MESSAGE_LOG_FD |
    sed -n 's/.*release \([[0-9]]*\.[[0-9]]*\).*/\1/p'`
  test -n "$CUDA_VERSION" || return
  AS_VERSION_COMPARE([$CUDA_VERSION], [$1],
    [ax_cuda_too_old=" ($ax_cuda_path is $CUDA_VERSION)"; return 1])
  NVCC=$ax_cuda_path
}

AC_MSG_CHECKING([for nvcc $1 or later])
ax_cuda_too_old= ax_cuda_broken= ax_cuda_tried=
AS_CASE([$with_cuda], [yes | no | ''], [], [NVCC=$with_cuda/bin/nvcc])
AS_IF([test "$with_cuda" = no], [NVCC=],
  [test -n "$NVCC"], [
    ax_cuda_try_nvcc "$NVCC" || {
      AC_MSG_RESULT([no])
      AC_MSG_ERROR([$NVCC is not a working nvcc of CUDA $1 or later$ax_cuda_too_old])
    }
    _AX_CUDA_FIND_HOST_COMPILER([], [AC_MSG_ERROR([$ax_cuda_trouble])])
  ], [
    for ax_cuda_nvcc in ${CUDA_HOME:+"$CUDA_HOME/bin/nvcc"} ${CUDA_PATH:+"$CUDA_PATH/bin/nvcc"} \
      nvcc m4_foreach_w([ax_prefix], [$2], ["ax_prefix/bin/nvcc" ]) \
      /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc /usr/lib/cuda/bin/nvcc \
      `ls -dvr /usr/local/cuda-*/bin/nvcc 2>/dev/null`
    do
      ax_cuda_try_nvcc "$ax_cuda_nvcc" && test ! "$NVCC" -ef "$ax_cuda_tried" || { NVCC=; continue; }
      ax_cuda_tried=$NVCC
      _AX_CUDA_FIND_HOST_COMPILER([break], [
        ax_cuda_broken="$ax_cuda_broken$ax_cuda_trouble$as_nl" NVCC=
        AC_MSG_CHECKING([for another nvcc])])
    done
  ])
AS_IF([test -n "$NVCC"], [CUDA_VERSION_MAJOR=${CUDA_VERSION%.*}], [
  CUDA_VERSION=
  ax_cuda_missing="${ax_cuda_broken}no ${ax_cuda_broken:+other }nvcc of CUDA $1 or later was found$ax_cuda_too_old; name one with --with-cuda=DIR"
  AC_MSG_RESULT([no])
])
])

# _AX_CUDA_FIND_HOST_COMPILER(IF-FOUND, IF-NOT), of which the second finds why in $ax_cuda_trouble.
# Each nvcc refuses compilers newer than itself, so compile a kernel with each in turn.
AC_DEFUN([_AX_CUDA_FIND_HOST_COMPILER], [
AC_MSG_RESULT([$NVCC ($CUDA_VERSION)])
AC_MSG_CHECKING([for a host compiler that nvcc accepts])
AS_CASE([$with_cuda_host_compiler], [yes | no | ''], [
  ax_cuda_compilers="$NVCC_CCBIN $CUDAHOSTCXX"
  for ax_cuda_family in g++ clang++; do
    ax_cuda_compilers="$ax_cuda_compilers $ax_cuda_family "`
      IFS=$PATH_SEPARATOR
      for ax_cuda_dir in $PATH; do ls "$ax_cuda_dir" 2>/dev/null; done |
        grep -x "$ax_cuda_family-[[0-9]][[0-9]]*" | sort -t- -k2,2nr -u`
  done
], [ax_cuda_compilers=$with_cuda_host_compiler])
ax_cuda_accepted=no ax_cuda_refusal= ax_cuda_clash= ax_cuda_installed=
for ax_cuda_try in $ax_cuda_compilers; do
  CUDA_HOST_COMPILER=`command -v "$ax_cuda_try"` || continue
  ax_cuda_installed="$ax_cuda_installed $ax_cuda_try"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[__global__ void kernel(int *out) { *out = threadIdx.x; }]])],
    [ax_cuda_accepted=yes; break], [
      : "${ax_cuda_refusal:=`grep -E 'error|fatal' conftest.err | sed 1q`}"
      : "${ax_cuda_clash:=`grep -E '/bits/(math|float)[[a-z-]]*\.h.*error' conftest.err | sed 1q`}"])
done
AS_IF([test $ax_cuda_accepted = yes], [
  AC_MSG_RESULT([$CUDA_HOST_COMPILER])
  $1
], [
  AC_MSG_RESULT([no])
  test -n "$ax_cuda_installed" ||
    AC_MSG_ERROR([nvcc needs a C++ compiler, and none of these is installed: `echo $ax_cuda_compilers`])
  AS_IF([test -n "$ax_cuda_clash"], [
    ax_cuda_trouble="the headers of CUDA $CUDA_VERSION ($NVCC) clash with those of this system's C library, `getconf GNU_LIBC_VERSION`:
$ax_cuda_clash
No host compiler mends that: it takes a newer toolkit."
  ], [
    ax_cuda_trouble="nvcc $CUDA_VERSION ($NVCC) compiles with none of:$ax_cuda_installed
$ax_cuda_refusal
Install a g++ that it supports, and name it with --with-cuda-host-compiler."
  ])
  $2
])
])

# NVIDIA's installer, conda, the wheels and Debian each lay a toolkit out in their own way. nvcc
# knows where its headers are, and the libraries are beside them or on the system's path.
AC_DEFUN([_AX_CUDA_FIND_DIRECTORIES], [
AC_MSG_CHECKING([for the CUDA headers])
echo >conftest.cu
ax_cuda_header=`eval "$ac_cpp conftest.cu" 2>&AS_MESSAGE_LOG_FD |
  sed -n 's|^@%:@ [[0-9]]* "\(.*\)/cuda_runtime_api\.h".*|\1|p' | sed 1q`
CUDA_INCLUDEDIR=`test -n "$ax_cuda_header" && cd "$ax_cuda_header" && pwd -P` ||
  AC_MSG_ERROR([$NVCC does not find cuda_runtime_api.h])
AC_MSG_RESULT([$CUDA_INCLUDEDIR])
CUDA_ROOT=`"$NVCC" -ccbin "$CUDA_HOST_COMPILER" --dryrun conftest.cu 2>&1 |
  sed -n 's/^@%:@\$ _HERE_=//p'`
CUDA_ROOT=`cd "$CUDA_ROOT/.." && pwd -P`
rm -f conftest.cu

AC_MSG_CHECKING([for the CUDA libraries])
CUDA_LIBDIR=
for ax_cuda_try in "$CUDA_INCLUDEDIR"/../lib64/libcudart_static.a \
  "$CUDA_INCLUDEDIR"/../lib/libcudart_static.a \
  `"$CUDA_HOST_COMPILER" -print-file-name=libcudart_static.a`
do
  test -f "$ax_cuda_try" && CUDA_LIBDIR=`cd "${ax_cuda_try%/*}" && pwd -P` && break
done
test -n "$CUDA_LIBDIR" || AC_MSG_ERROR([the toolkit in $CUDA_ROOT has no libcudart_static.a])
AC_MSG_RESULT([$CUDA_LIBDIR])

# Naming /usr/include would break the standard headers' own search order.
AS_IF([test "$CUDA_INCLUDEDIR" = /usr/include], [CUDA_CPPFLAGS=],
  [CUDA_CPPFLAGS="-isystem '$CUDA_INCLUDEDIR'"])
CUDA_LDFLAGS="-L'$CUDA_LIBDIR'"
CUDA_LIBS="-lcudart_static -lstdc++ -ldl -lpthread -lrt -lm"
])

AC_DEFUN([_AX_CUDA_FIND_GPUS], [
AC_MSG_CHECKING([for GPUs])
ax_cuda_libs=
ax_cuda_gpus=
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdio.h>]], [[
  int driver = 0, count = 0;
  cudaDeviceProp gpu;
  cudaDriverGetVersion(&driver);
  if (cudaGetDeviceCount(&count) == cudaErrorInsufficientDriver && driver)
    printf("none usable: the driver is for CUDA %d.%d, older than the toolkit\n",
           driver / 1000, driver % 1000 / 10);
  for (int i = 0; i < count; i++)
    if (cudaGetDeviceProperties(&gpu, i) == cudaSuccess)
      printf("%s (sm_%d%d)\n", gpu.name, gpu.major, gpu.minor);
]])], [
  test "$cross_compiling" = yes || ax_cuda_gpus=`./conftest$ac_exeext 2>&AS_MESSAGE_LOG_FD`
], [AC_MSG_FAILURE([$NVCC cannot link a program])])
CUDA_GPU_ARCHS=`AS_ECHO(["$ax_cuda_gpus"]) | sed -n 's/.*(\(sm_[[0-9]]*\))$/\1/p' | sort -u | xargs`
ax_cuda_gpus=`AS_ECHO(["${ax_cuda_gpus:-none}"]) | sort -u | paste -s -d,`
AC_MSG_RESULT([$ax_cuda_gpus])
])

AC_DEFUN([_AX_CUDA_CHOOSE_ARCHS], [
ax_cuda_sort_archs () {
  printf '%s\n' "$[]@" | sort -u | sort -t_ -k2,2n | xargs
}

# nvcc's list leaves out variants such as sm_90a, so ask about each target by name.
ax_cuda_supports () {
  "$NVCC" -ccbin "$CUDA_HOST_COMPILER" --dryrun -c conftest.cu \
    -gencode "arch=compute_${1@%:@sm_},code=$[]1" >/dev/null 2>&AS_MESSAGE_LOG_FD
}

AC_MSG_CHECKING([which targets nvcc supports])
CUDA_SUPPORTED_ARCHS=`"$NVCC" --list-gpu-code`
CUDA_SUPPORTED_ARCHS=`ax_cuda_sort_archs $CUDA_SUPPORTED_ARCHS`
AC_MSG_RESULT([$CUDA_SUPPORTED_ARCHS])

AS_CASE([$with_cuda_arch],
  [all], [CUDA_ARCHS=$CUDA_SUPPORTED_ARCHS],
  [native], [
    CUDA_ARCHS=$CUDA_GPU_ARCHS
    test -n "$CUDA_ARCHS" || AC_MSG_ERROR([--with-cuda-arch=native needs a GPU; found: $ax_cuda_gpus])
  ],
  [yes | no | ''], [
    CUDA_ARCHS=
    for ax_cuda_arch in $CUDA_GPU_ARCHS; do
      AS_IF([ax_cuda_supports $ax_cuda_arch], [CUDA_ARCHS="$CUDA_ARCHS $ax_cuda_arch"],
        [AC_MSG_WARN([nvcc $CUDA_VERSION has no target for this machine's $ax_cuda_arch GPU])])
    done
    : "${CUDA_ARCHS:=m4_default([$1], [${CUDA_SUPPORTED_ARCHS%% *}])}"
  ],
  [CUDA_ARCHS=`AS_ECHO(["$with_cuda_arch"]) | tr ',; ' '\n\n\n' | sed 's/\.//; s/^[[0-9]]/sm_&/'`])

CUDA_ARCHS=`ax_cuda_sort_archs $CUDA_ARCHS`
for ax_cuda_arch in ${CUDA_ARCHS:-"$with_cuda_arch"}; do
  ax_cuda_supports "$ax_cuda_arch" || AC_MSG_ERROR([nvcc $CUDA_VERSION does not support $ax_cuda_arch.
It supports: $CUDA_SUPPORTED_ARCHS])
  ax_cuda_virtual=compute_${ax_cuda_arch@%:@sm_}
  CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS-gencode arch=$ax_cuda_virtual,code=$ax_cuda_arch "
done
# The newest target's PTX lets the driver compile for GPUs that come later.
CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS-gencode arch=$ax_cuda_virtual,code=$ax_cuda_virtual"
])

# Automake tracks no dependencies for a language that it does not know, so nvcc writes its own.
# It also defines no LINK for a project that has only .cu files. Libtool adds -fPIC, which nvcc
# must be told to pass on.
AC_DEFUN([_AX_CUDA_RULES], [
m4_pattern_allow([^AM_V_lt$])
CUDA_RULES='
CUDA_V = $(CUDA_V_$(or $(V),$(AM_DEFAULT_VERBOSITY)))
CUDA_V_0 = @echo "  NVCC    " $[]@;
CUDA_BEGIN = $(CUDA_V)mkdir -p .cuda-deps $(@D) &&
CUDA_COMMAND = "$(NVCC)" -ccbin "$(CUDA_HOST_COMPILER)" $(CUDA_ARCH_FLAGS) $(DEFS) \
  $(DEFAULT_INCLUDES) $(CPPFLAGS) $(AM_NVCCFLAGS) $(NVCCFLAGS) \
  -MMD -MP -MT $[]@ -MF .cuda-deps/$(subst /,-,$[]@).d -c -o $[]@ $<
CUDA_LIBTOOL = $(LIBTOOL) $(AM_V_lt) --tag=CC $(AM_LIBTOOLFLAGS) $(LIBTOOLFLAGS)
CUDA_COMPILE = $(CUDA_BEGIN) $(CUDA_COMMAND)
CUDA_LTCOMPILE = $(CUDA_BEGIN) $(CUDA_LIBTOOL) --mode=compile $(CUDA_COMMAND) \
  --forward-unknown-to-host-compiler
CCLD ?= $(CC)
LINK ?= $(if $(LIBTOOL),$(CUDA_LIBTOOL) --mode=link) $(CCLD) $(CFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $[]@
-include $(wildcard .cuda-deps/*.d)
mostlyclean-generic: mostlyclean-cuda
mostlyclean-cuda: ; rm -rf .cuda-deps
.PHONY: mostlyclean-cuda'
AC_SUBST([CUDA_RULES])
AM_SUBST_NOTMAKE([CUDA_RULES])
])

AC_DEFUN([AX_CUDA_CHECK_LIB], [
AC_MSG_CHECKING([for $3 in CUDA's -l$1])
ax_cuda_has_lib=no
AS_IF([test -n "$NVCC"], [
  AC_LANG_PUSH([CUDA])
  ax_cuda_libs=-l$1
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$2>]], [[auto *volatile f = $3; return !f;]])],
    [ax_cuda_has_lib=yes])
  ax_cuda_libs=
  AC_LANG_POP([CUDA])
])
AC_MSG_RESULT([$ax_cuda_has_lib])
AS_IF([test $ax_cuda_has_lib = yes], [$4], [$5])
])

AC_DEFUN([AX_CUDA_SUMMARY], [
AS_IF([test -z "$NVCC"], [AS_ECHO(["  CUDA:           no"])], [cat <<_AX_END
  CUDA:           $CUDA_VERSION, $NVCC
  host compiler:  $CUDA_HOST_COMPILER
  GPUs:           $ax_cuda_gpus
  GPU targets:    $CUDA_ARCHS
  nvcc supports:  $CUDA_SUPPORTED_ARCHS
_AX_END
]) >&AS_MESSAGE_FD
])
