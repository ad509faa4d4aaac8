noinst_LIBRARIES += %D%/libgrade.a
%C%_libgrade_a_SOURCES =
