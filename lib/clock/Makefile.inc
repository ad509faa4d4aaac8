noinst_LIBRARIES += %D%/libclock.a
%C%_libclock_a_SOURCES = \
	%D%/caches.c %D%/caches.h %D%/engines.c %D%/engines.h \
	%D%/estimate.c %D%/estimate.h %D%/explain.c %D%/explain.h \
	%D%/machine_code.c \
	%D%/machine_code.h %D%/model.c %D%/model.h %D%/opcodes.c %D%/opcodes.h %D%/path.c \
	%D%/path.h %D%/recorder.c %D%/recorder.h %D%/resources.h %D%/sample.c %D%/sample.h
