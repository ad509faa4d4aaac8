# AX_CUDA([MINIMUM-VERSION]) finds the CUDA toolkit.
AC_DEFUN([AX_CUDA], [
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_PATH_PROG([NVCC], [nvcc])
AS_IF([test -z "$NVCC"], [AC_MSG_ERROR([nvcc was not found])])
CUDA_VERSION=`$NVCC --version | sed -n 's/.*release \([[0-9.]]*\),.*/\1/p'`
CUDA_VERSION_MAJOR=${CUDA_VERSION%%.*}
CUDA_ROOT=`AS_DIRNAME(["$NVCC"])`
CUDA_ROOT=`cd "$CUDA_ROOT/.." && pwd -P`
CUDA_INCLUDEDIR=`echo "$CUDA_ROOT"/targets/*/include`
CUDA_LIBDIR=`echo "$CUDA_ROOT"/targets/*/lib`
CUDA_CPPFLAGS="-isystem $CUDA_INCLUDEDIR"
CUDA_LDFLAGS="-L$CUDA_LIBDIR"
AC_PATH_PROG([CUDA_HOST_COMPILER], [g++])
CUDA_SUPPORTED_ARCHS=`$NVCC --list-gpu-code | sort -V | xargs`
CUDA_ARCHS=sm_80
CUDA_ARCH_FLAGS="-gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80"
m4_foreach_w([ax_var], [CUDA_VERSION CUDA_VERSION_MAJOR CUDA_ROOT CUDA_INCLUDEDIR CUDA_LIBDIR
  CUDA_CPPFLAGS CUDA_LDFLAGS CUDA_SUPPORTED_ARCHS CUDA_ARCHS CUDA_ARCH_FLAGS CUDA_GPU_ARCHS],
  [AC_SUBST(ax_var)])
])

AC_DEFUN([AX_CUDA_CHECK_LIB], [AS_IF([test -f "$CUDA_INCLUDEDIR/$2"], [$4], [$5])])
