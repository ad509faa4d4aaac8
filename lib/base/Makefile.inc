noinst_LIBRARIES += %D%/libbase.a
%C%_libbase_a_SOURCES = \
	%D%/files.c %D%/files.h \
	%D%/process.c %D%/process.h \
	%D%/text.c %D%/text.h
