noinst_LIBRARIES += %D%/libobservers.a
%C%_libobservers_a_CFLAGS = $(SIM_CFLAGS)
%C%_libobservers_a_SOURCES = \
	%D%/barrier_spans.c %D%/barrier_spans.h %D%/conflict.c %D%/conflict.h %D%/cost.c \
	%D%/cost.h %D%/counter_sums.c %D%/counters.c %D%/counters.h %D%/kept_launch.h \
	%D%/ordering.c %D%/ordering.h %D%/races.c %D%/races.h \
	%D%/samples.c %D%/samples.h %D%/shadow.c %D%/shadow.h %D%/stamping.c %D%/stamping.h \
	%D%/trace.c %D%/trace.h %D%/proxy.c %D%/proxy.h %D%/visits.c %D%/visits.h \
	%D%/in_flight.c %D%/in_flight.h %D%/family_races.c %D%/family_races.h \
	%D%/knowledge.c %D%/knowledge.h %D%/race_report.c %D%/race_report.h %D%/view.c %D%/view.h \
	%D%/writers.c %D%/writers.h
