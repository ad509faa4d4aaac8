noinst_LIBRARIES += %D%/libjudge.a
%C%_libjudge_a_SOURCES = \
	%D%/cache.c %D%/cache.h %D%/course.c %D%/course.h %D%/files.c %D%/files.h %D%/judge.h \
	%D%/names.c %D%/nvcc.c %D%/nvcc.h %D%/places.c %D%/places.h %D%/process.c %D%/process.h \
	%D%/replay.c %D%/replay.h %D%/suite.h
