noinst_LIBRARIES += %D%/libsim.a
%C%_libsim_a_CFLAGS = $(SIM_CFLAGS)
%C%_libsim_a_SOURCES = %D%/finding.h %D%/lanes.c %D%/lanes.h %D%/observer.h %D%/sim.h
