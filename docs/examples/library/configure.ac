AC_INIT([scale], [1.0])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AM_SILENT_RULES([yes])
AX_CUDA([12.0])
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
