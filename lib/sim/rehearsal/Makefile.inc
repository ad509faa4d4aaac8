lib_sim_libsim_a_SOURCES += %D%/fast_forward.c %D%/fast_forward.h %D%/rehearsal.c %D%/rehearsal.h \
	%D%/stage.h
