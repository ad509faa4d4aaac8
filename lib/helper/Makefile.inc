## Compiled once: the judge links these objects in, and the public library is made of them.
noinst_LTLIBRARIES += %D%/libhelper.la
%C%_libhelper_la_SOURCES = %D%/compare.c %D%/host.c %D%/random.c
## A fused multiply-add would make seeded floats differ from one processor to another.
%C%_libhelper_la_CFLAGS = $(BASE_CFLAGS) -fvisibility=hidden -ffp-contract=off
%C%_libhelper_la_LIBADD = -lm

lib_LTLIBRARIES += %D%/libwarpschool.la
%C%_libwarpschool_la_SOURCES =
%C%_libwarpschool_la_CFLAGS = $(BASE_CFLAGS)
%C%_libwarpschool_la_LIBADD = %D%/libhelper.la
## current:revision:age. A fix raises revision. A new function raises current and age. A changed
## or removed one raises current and sets age to 0. Raising current sets revision to 0.
%C%_libwarpschool_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include_HEADERS = %D%/warpschool.h %D%/warpschool_cuda.h
pkgconfig_DATA = %D%/warpschool.pc
