noinst_LIBRARIES += %D%/libgpu.a
%C%_libgpu_a_SOURCES = %D%/gpu.h %D%/occupancy.c %D%/occupancy.h %D%/speeds.h %D%/tables.c
