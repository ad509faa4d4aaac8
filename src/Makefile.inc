## A subcommand is a file here, and a line in commands.def.
bin_PROGRAMS += warpschool
warpschool_LDADD = $(INTERNAL_LIBS) $(SYSTEM_LIBS)
## Suites are loaded at run time, and call back into the program.
## Only they call feeding.c and pipelines.c, which the linker would otherwise leave in its archive.
warpschool_LDFLAGS = -export-dynamic -Wl,--undefined=must_feed -Wl,--undefined=overlapped_bulk_bytes
warpschool_SOURCES = %D%/main.c %D%/command.h %D%/commands.def

## Learning
warpschool_SOURCES += %D%/learner.c %D%/learner.h %D%/page.c %D%/page.h %D%/screen.c \
	%D%/screen.h %D%/check.c %D%/lesson.c %D%/links.c %D%/links.h %D%/list.c %D%/next.c %D%/reset.c %D%/solution.c \
	%D%/hints.c %D%/hints.h %D%/watch.c
warpschool_SOURCES += %D%/generate.c %D%/checkpoint.c %D%/checkpoint.h %D%/hub.c %D%/hub.h \
	%D%/tokenizer.c %D%/tokenizer.h

## Looking closer
warpschool_SOURCES += %D%/run.c %D%/headroom.c %D%/headroom.h %D%/program.c %D%/program.h
warpschool_SOURCES += %D%/debug_build.c %D%/debug_build.h
warpschool_SOURCES += %D%/exec.c %D%/exec.h %D%/exec_device.c %D%/run.h
warpschool_SOURCES += %D%/bench.c %D%/estimates.c %D%/estimates.h %D%/bulletin.c %D%/bulletin.h
warpschool_SOURCES += %D%/subject.c %D%/subject.h %D%/trace.c %D%/report.c

## Setting up
warpschool_SOURCES += %D%/doctor.c %D%/init.c
dist_man1_MANS = docs/warpschool.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/completion/warpschool

## Teaching
warpschool_SOURCES += %D%/grade.c
warpschool_SOURCES += %D%/prove.c
warpschool_SOURCES += %D%/handout.c %D%/new.c
