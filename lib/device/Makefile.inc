noinst_LIBRARIES += %D%/libdevice.a
%C%_libdevice_a_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
%C%_libdevice_a_SOURCES = \
	%D%/allocation.c %D%/allocation.h %D%/asleep.c %D%/asleep.h %D%/byteset.c %D%/byteset.h \
	%D%/call.c %D%/call.h %D%/capture.c %D%/child.c %D%/child.h %D%/client.c %D%/client.h \
	%D%/clusters.c %D%/clusters.h %D%/copy.c %D%/crashes.c %D%/device.c %D%/device.h \
	%D%/errors.c %D%/errors.h %D%/events.c %D%/footprint.c %D%/footprint.h %D%/graph.h \
	%D%/graphs.c %D%/guard.c %D%/guard.h %D%/guest.c %D%/handles.c %D%/handles.h %D%/hazards.c \
	%D%/hazards.h %D%/host_functions.c %D%/kernel.h %D%/launch.c %D%/leaks.c %D%/lines.c \
	%D%/lines.h %D%/log.c %D%/memory_calls.c %D%/modules.c %D%/output.c %D%/output.h \
	%D%/progress.c %D%/progress.h %D%/ring.c %D%/running.c %D%/scheduler.c %D%/server.c \
	%D%/server.h %D%/services.def %D%/shadows.c %D%/statement.c %D%/statement.h %D%/stream.h \
	%D%/streams.c %D%/timeline.c %D%/timeline.h %D%/transfer.c %D%/unwritten.c %D%/unwritten.h \
	%D%/variables.c %D%/variables.h %D%/vector_clock.c %D%/vector_clock.h %D%/work.h
%D%/libdevice_a-errors.$(OBJEXT): lib/runtime/error_table.h
%C%_libdevice_a_SOURCES += %D%/peers.c %D%/peers.h
%C%_libdevice_a_SOURCES += %D%/family.c %D%/family.h %D%/kernel_calls.c %D%/kernel_calls.h \
	%D%/transfer_kernels.c %D%/transfer_kernels.h %D%/assembler.c %D%/assembler.h
%C%_libdevice_a_SOURCES += %D%/conditions.c %D%/graph_copies.c %D%/graph_drawing.c \
	%D%/graph_launch.c %D%/graph_memory.c %D%/user_objects.c
%C%_libdevice_a_SOURCES += %D%/virtual_memory.c %D%/virtual_memory.h
