lib_sim_libsim_a_SOURCES += %D%/compiler.c %D%/compiler.h %D%/emit_addresses.c \
	%D%/emit_course.c %D%/emit_values.c %D%/emitter.h %D%/heat.c %D%/io.h %D%/windows.c \
	%D%/native.h %D%/profile.c %D%/profile.h %D%/run.c %D%/spacing.c %D%/spacing.h \
	%D%/stretch.c %D%/stretch.h %D%/support.h %D%/taints.c
nodist_lib_sim_libsim_a_SOURCES = %D%/prelude.c
EXTRA_DIST += %D%/prelude.sh
CLEANFILES += %D%/prelude.c

%D%/prelude.c: %D%/prelude.sh %D%/io.h %D%/support.h lib/sim/lanes.h lib/ptx/types.h lib/sim/exec/copy_half.h \
		$(wildcard $(srcdir)/lib/sim/isa/*.[ch])
	$(AM_V_GEN)$(MKDIR_P) $(@D) && bash $(srcdir)/%D%/prelude.sh $(srcdir)/lib >$@.new && mv $@.new $@
