lib_sim_libsim_a_SOURCES += %D%/isa.h
