noinst_LTLIBRARIES += %D%/libhelper.la
%C%_libhelper_la_SOURCES =
