noinst_LIBRARIES += %D%/libsim.a
%C%_libsim_a_CFLAGS = $(SIM_CFLAGS)
%C%_libsim_a_SOURCES = \
	%D%/decode/blocks.c %D%/decode/build.c %D%/decode/contraction.c %D%/decode/decode.c %D%/decode/decode.h \
	%D%/decode/guards.c %D%/decode/idioms.c %D%/decode/joins.c %D%/decode/layout.c \
	%D%/decode/lifetimes.c %D%/decode/loops.c %D%/decode/lower.c %D%/decode/lower.h \
	%D%/decode/lower_call.c %D%/decode/lower_matrix.c %D%/decode/lower_memory.c \
	%D%/decode/lower_sync.c %D%/decode/lower_texture.c %D%/decode/operands.c \
	%D%/decode/provenance.c %D%/decode/shortcuts.c %D%/decode/simplify.c %D%/decode/surveys.c \
	%D%/decode/variables.c %D%/exec/access.c %D%/exec/access.h %D%/exec/async_copy.c \
	%D%/exec/atomic.c %D%/exec/barrier.c %D%/exec/block.c %D%/exec/builtins.c \
	%D%/exec/calls.c %D%/exec/exchange.c %D%/exec/faults.c %D%/exec/fragments.c \
	%D%/exec/fragments.h %D%/exec/grid.c %D%/exec/handlers.h %D%/exec/launch.c \
	%D%/exec/load_store.c %D%/exec/machine.h %D%/exec/mbarrier.c \
	%D%/exec/order.c %D%/exec/order.h %D%/exec/parallel.c \
	%D%/exec/paths.c %D%/exec/plumbing.c %D%/exec/products.c %D%/exec/products.h \
	%D%/exec/progress.c %D%/exec/skipping.c \
	%D%/exec/specials.c %D%/exec/step.c %D%/exec/survey.c \
	%D%/exec/survey.h %D%/exec/texture.c %D%/exec/texture.h %D%/exec/undefined.c \
	%D%/exec/undefined.h %D%/exec/warp.h %D%/exec/worker.c %D%/finding.c %D%/finding.h \
	%D%/lanes.c %D%/lanes.h %D%/memory.c %D%/memory.h %D%/module.c %D%/module.h \
	%D%/observer.h %D%/op_kinds.h \
	%D%/pages.c %D%/pages.h %D%/program.h %D%/region.c %D%/region.h %D%/sim.c \
	%D%/sim.h %D%/state.h %D%/texture.h
