noinst_LIBRARIES += %D%/libobservers.a
%C%_libobservers_a_SOURCES =
%C%_libobservers_a_CFLAGS = $(SIM_CFLAGS)
%C%_libobservers_a_SOURCES += %D%/cost.h %D%/cost.c %D%/counters.h %D%/counters.c \
	%D%/counter_sums.c %D%/profile.h %D%/profile.c
%C%_libobservers_a_SOURCES += %D%/barrier_spans.h %D%/barrier_spans.c %D%/samples.h %D%/samples.c \
	%D%/kept_launch.h %D%/trace.h %D%/trace.c
%C%_libobservers_a_SOURCES += %D%/conflict.h %D%/conflict.c %D%/ordering.h %D%/ordering.c \
	%D%/races.h %D%/races.c %D%/shadow.h %D%/stamping.c %D%/stamping.h \
	%D%/shadow.c
%C%_libobservers_a_SOURCES += %D%/writers.h %D%/writers.c
