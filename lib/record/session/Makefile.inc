# The options table is part of both the library and the command.
noinst_LTLIBRARIES += lib/liboptions.la
lib_liboptions_la_SOURCES = %D%/options.c %D%/options.h
lib_librecord_la_LIBADD += lib/liboptions.la
bin_rankprof_LDADD += lib/liboptions.la

lib_librecord_la_SOURCES += %D%/session.h
