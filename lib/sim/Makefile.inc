noinst_LIBRARIES += %D%/libsim.a
%C%_libsim_a_CFLAGS = $(SIM_CFLAGS)
%C%_libsim_a_SOURCES = \
	%D%/decode/lower_alloca.c \
	%D%/dry_run/counterparts.c %D%/dry_run/dry_run.c %D%/dry_run/dry_run.h %D%/dry_run/journal.c \
	%D%/checks/checks.c %D%/checks/checks.h %D%/checks/dead_locals.c %D%/checks/shared_aliases.c \
	%D%/checks/skipped_syncs.c %D%/decode/aliases.c %D%/exec/bad_index.c %D%/exec/bad_index.h \
	%D%/decode/blocks.c \
	%D%/decode/build.c \
	%D%/decode/contraction.c \
	%D%/decode/decode.c \
	%D%/decode/decode.h \
	%D%/decode/detours.c \
	%D%/decode/flatten.c \
	%D%/decode/idioms.c \
	%D%/decode/joins.c \
	%D%/decode/layout.c \
	%D%/decode/lifetimes.c \
	%D%/decode/loops.c \
	%D%/decode/lower.c \
	%D%/decode/lower.h \
	%D%/decode/lower_bulk.c \
	%D%/decode/lower_call.c \
	%D%/decode/lower_cluster.c \
	%D%/decode/lower_matrix.c \
	%D%/decode/lower_memory.c \
	%D%/decode/lower_sync.c \
	%D%/decode/lower_texture.c \
	%D%/decode/lower_wgmma.c \
	%D%/decode/operands.c \
	%D%/decode/protocols.c \
	%D%/decode/phases.c \
	%D%/decode/provenance.c \
	%D%/decode/simplify.c \
	%D%/decode/surveys.c \
	%D%/decode/variables.c \
	%D%/exec/access.c \
	%D%/exec/access.h \
	%D%/exec/async_copy.c \
	%D%/exec/atomic.c \
	%D%/exec/barred.c %D%/mapping.c \
	%D%/exec/barrier.c \
	%D%/exec/block.c \
	%D%/exec/builtins.c \
	%D%/exec/bulk.c \
	%D%/exec/bulk.h \
	%D%/exec/calls.c \
	%D%/exec/cluster.c \
	%D%/exec/cluster.h \
	%D%/exec/copy_half.h \
	%D%/exec/exchange.c \
	%D%/exec/faults.c \
	%D%/exec/fragments.c \
	%D%/exec/fragments.h \
	%D%/exec/grid.c \
	%D%/exec/handlers.h %D%/exec/heap.c %D%/exec/heap.h %D%/exec/mirrors.c %D%/mirrors.h \
	%D%/exec/runtime_calls.c %D%/exec/runtime_calls.h %D%/runtime_calls.h \
	%D%/exec/launch.c \
	%D%/exec/load_store.c \
	%D%/exec/machine.h \
	%D%/exec/mbarrier.c \
	%D%/exec/mbarrier.h \
	%D%/exec/order.c \
	%D%/exec/order.h \
	%D%/exec/paths.c \
	%D%/exec/pending.c \
	%D%/exec/pending.h \
	%D%/exec/plumbing.c \
	%D%/exec/progress.c \
	%D%/exec/flow.c %D%/exec/cycles.c \
	%D%/exec/register_pool.c \
	%D%/exec/specials.c \
	%D%/exec/step.c \
	%D%/exec/store.h \
	%D%/exec/survey.c \
	%D%/exec/survey.h \
	%D%/exec/tensor_copy.c \
	%D%/exec/texture.c \
	%D%/exec/texture.h \
	%D%/exec/undefined.c \
	%D%/exec/undefined.h \
	%D%/exec/warp.h \
	%D%/exec/wgmma.c \
	%D%/exec/wgmma.h \
	%D%/exec/worker.c \
	%D%/finding.c \
	%D%/finding.h \
	%D%/lanes.c \
	%D%/lanes.h \
	%D%/memory.c \
	%D%/memory.h \
	%D%/memory_model.h \
	%D%/module.c \
	%D%/module.h \
	%D%/observer.h \
	%D%/op_kinds.h \
	%D%/pages.c \
	%D%/pages.h %D%/position.c %D%/position.h \
	%D%/program.h \
	%D%/region.c \
	%D%/region.h %D%/unwritten.c %D%/unwritten.h %D%/walk.h \
	%D%/sim.c \
	%D%/sim.h \
	%D%/state.h \
	%D%/tensor_map.h \
	%D%/texture.h
