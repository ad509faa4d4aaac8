noinst_LIBRARIES += %D%/libobservers.a
%C%_libobservers_a_SOURCES =
%C%_libobservers_a_CFLAGS = $(SIM_CFLAGS)
