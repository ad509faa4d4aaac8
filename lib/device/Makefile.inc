noinst_LIBRARIES += %D%/libdevice.a
%C%_libdevice_a_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
%C%_libdevice_a_SOURCES = \
	%D%/allocation.c %D%/byteset.c %D%/byteset.h %D%/capture.c %D%/child.c %D%/clock.c \
	%D%/clock.h %D%/copy.c %D%/crashes.c %D%/device.c %D%/device.h %D%/errors.c %D%/events.c \
	%D%/footprint.c %D%/footprint.h %D%/graphs.c %D%/guard.c %D%/handles.c %D%/hazards.c \
	%D%/launch.c %D%/lines.c %D%/lines.h %D%/memory.c %D%/modules.c %D%/shortfall.c \
	%D%/stall.c %D%/state.h %D%/statement.c %D%/streams.c %D%/unwatched.c
%D%/libdevice_a-errors.$(OBJEXT): lib/runtime/error_table.h
