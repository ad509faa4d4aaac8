noinst_LIBRARIES += %D%/libptx.a
%C%_libptx_a_SOURCES =
