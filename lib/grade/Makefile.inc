noinst_LIBRARIES += %D%/libgrade.a
%C%_libgrade_a_SOURCES = %D%/assignment.c %D%/assignment.h %D%/ini.c %D%/ini.h \
	%D%/text.c %D%/text.h

if HAVE_GRADING
%C%_libgrade_a_SOURCES += \
	%D%/choice.c %D%/choice.h %D%/class.c %D%/class.h %D%/formats.c %D%/formats.h \
	%D%/marks.c %D%/marks.h %D%/overview.c %D%/publish.c %D%/publish.h \
	%D%/roster.c %D%/roster.h %D%/sandbox.c %D%/sandbox.h %D%/sheet.c %D%/sheet.h \
	%D%/slurm.c %D%/slurm.h %D%/store.c %D%/store.h %D%/upload.c %D%/upload.h \
	%D%/workers.c %D%/workers.h
%C%_libgrade_a_SOURCES += %D%/bundle.c %D%/bundle.h %D%/gradescope.c %D%/handout.c %D%/handout.h
%C%_libgrade_a_SOURCES += \
	%D%/attention.c %D%/attention.h %D%/classlist.c %D%/classlist.h %D%/cohort.c %D%/cohort.h \
	%D%/download.c %D%/download.h %D%/draft.c %D%/draft.h %D%/earlier.c %D%/earlier.h \
	%D%/gradebook.c %D%/gradebook.h %D%/ledger.c %D%/ledger.h %D%/matching.c %D%/matching.h \
	%D%/names.c %D%/names.h %D%/overrides.c %D%/overrides.h %D%/returns.c %D%/returns.h \
	%D%/student.c %D%/student.h %D%/table.c %D%/table.h %D%/total.c %D%/total.h \
	%D%/history.c %D%/history.h %D%/keeper.c %D%/keeper.h
%C%_libgrade_a_SOURCES += \
	%D%/packing.c %D%/packing.h %D%/part_marks.c %D%/part_marks.h %D%/result.c %D%/result.h

pkglibexec_PROGRAMS += %D%/jail
%C%_jail_CFLAGS = $(BASE_CFLAGS)
%C%_jail_LDADD =
endif
