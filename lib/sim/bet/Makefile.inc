lib_sim_libsim_a_SOURCES += %D%/bet.c %D%/bet.h %D%/marking.h %D%/marks.h %D%/screen.c %D%/mark_table.c %D%/mark_table.h \
	%D%/turns.c %D%/undo.c
