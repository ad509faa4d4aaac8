lib_sim_libsim_a_SOURCES += %D%/approximate.c %D%/atomic.c %D%/bits.c %D%/compare.c \
	%D%/convert.c %D%/expression.h %D%/float.c %D%/fragment.c %D%/fragment.h %D%/half.c %D%/integer.c %D%/isa.h \
	%D%/lanewise.h %D%/matrix.c %D%/mode.h %D%/move.c %D%/number.c %D%/number.h %D%/rule.h %D%/select.c \
	%D%/plumbing.h %D%/quad_pairs.c %D%/sampler.c %D%/sampler.h %D%/tensor_core.c %D%/tensor_core.h \
	%D%/mipmap.c %D%/mipmap.h %D%/sparse.c %D%/sparse.h %D%/video.c
