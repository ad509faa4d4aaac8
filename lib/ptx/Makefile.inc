noinst_LIBRARIES += %D%/libptx.a
%C%_libptx_a_SOURCES = %D%/ptx.h %D%/types.h %D%/parser.h %D%/arena.c %D%/tokenize.c %D%/parse.c \
	%D%/variable.c %D%/instruction.c %D%/expression.c %D%/scope.c %D%/location.c %D%/types.c \
	%D%/demangle.c %D%/section.c %D%/debug_info.h %D%/debug_info.c %D%/debug_names.c \
	%D%/fatbin.h %D%/fatbin.c %D%/ptxas.h %D%/ptxas.c
