AC_PREREQ([2.69])
AC_INIT([warpschool], [1.2.0])
AC_CONFIG_SRCDIR([lib/sim/sim.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# CFLAGS comes last on a command line, so Autoconf's default "-g -O2" would undo the simulator's -O3.
AS_IF([test -z "${CFLAGS+set}"], [CFLAGS=-g OPTIMIZE=-O2 OPTIMIZE_SIM=-O3])
AC_SUBST([OPTIMIZE])
AC_SUBST([OPTIMIZE_SIM])
AC_PROG_CC

# bootstrap answers status 77 by installing a toolkit in .cuda.
AX_CUDA([12.0], [sm_80], [$srcdir/.cuda],
  [AC_MSG_ERROR([$ax_cuda_missing, or run ./bootstrap to install one], [77])])

AC_PROG_AWK
AC_PROG_LN_S
: "${AR_FLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
    [build the command and its tests with sanitizers (address,undefined)])])
WARN_CFLAGS="-Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "${enable_sanitizers-no}" != no],
  [SANITIZER_CFLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all"])
AC_SUBST([WARN_CFLAGS])
AC_SUBST([SANITIZER_CFLAGS])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.72 gio-2.0 gio-unix-2.0])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.12])
PKG_CHECK_MODULES([CHECK], [check >= 0.13])
PKG_CHECK_MODULES([LIBDW], [libdw libelf])
PKG_CHECK_MODULES([LIBFFI], [libffi])
PKG_CHECK_MODULES([LZ4], [liblz4])
PKG_CHECK_MODULES([ZSTD], [libzstd])
AC_CHECK_LIB([iberty], [cplus_demangle_v3], [AC_SUBST([IBERTY_LIBS], [-liberty])],
  [AC_MSG_ERROR([libiberty was not found (Debian and Ubuntu: libiberty-dev)])])

# Class grading is optional: a learner needs none of this.
grading_lacks=
PKG_CHECK_MODULES([LIBARCHIVE], [libarchive], [], [grading_lacks="$grading_lacks libarchive"])
AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([LIBCSV_LIBS], [-lcsv])],
  [grading_lacks="$grading_lacks libcsv"])
AC_PATH_PROG([BWRAP], [bwrap])
AS_IF([test -z "$grading_lacks"],
  [AC_DEFINE([HAVE_GRADING], [1], [Define if class grading is built.])])
AM_CONDITIONAL([HAVE_GRADING], [test -z "$grading_lacks"])

AX_CUDA_CHECK_LIB([cublas], [cublas_v2.h], [cublasCreate], [have_cublas=yes], [have_cublas=no])
AS_IF([test "$have_cublas" = yes],
  [AC_DEFINE([HAVE_CUBLAS], [1], [Define if the toolkit has cuBLAS.])])
AM_CONDITIONAL([HAVE_CUBLAS], [test "$have_cublas" = yes])

# A handout comes without the project's own tests.
AM_CONDITIONAL([IS_HANDOUT], [test ! -f "$srcdir/tests/unit/main.c"])

AC_CONFIG_FILES([Makefile lib/helper/warpschool.pc])
AC_OUTPUT

AS_IF([test -n "$grading_lacks"], [grading="no: it needs$grading_lacks"],
  [test -z "$BWRAP"], [grading="yes, once bubblewrap is installed"], [grading=yes])
AS_ECHO(["
$PACKAGE_STRING is configured."]) >&AS_MESSAGE_FD
AX_CUDA_SUMMARY
cat >&AS_MESSAGE_FD <<END
  cuBLAS:         $have_cublas
  C compiler:     $CC $OPTIMIZE $CFLAGS $SANITIZER_CFLAGS
  class grading:  $grading
  prefix:         $prefix
END
