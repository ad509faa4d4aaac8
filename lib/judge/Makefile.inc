noinst_LIBRARIES += %D%/libjudge.a
%C%_libjudge_a_SOURCES =
