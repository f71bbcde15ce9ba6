lib_librecord_la_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/attributes.h %D%/next_function.h \
	%D%/clock.c %D%/clock.h \
	%D%/communicators.c %D%/communicators.h \
	%D%/core.h \
	%D%/extension.c %D%/extension.h \
	%D%/frames.c %D%/frames.h \
	%D%/hidden_thread.c %D%/hidden_thread.h \
	%D%/pair_table.c %D%/pair_table.h \
	%D%/path_cache.c %D%/path_cache.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/regions.c %D%/regions.h \
	%D%/sites.c %D%/sites.h %D%/sites_save.c \
	%D%/stack_words.c %D%/stack_words.h \
	%D%/threads.c %D%/threads.h
include_HEADERS += lib/rankprof.h lib/rankprof.f90

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/path_cache
OTHER_TESTS += tests/unit/path_cache
tests_unit_path_cache_LDADD = lib/librecord.la $(CMOCKA_LIBS)
endif
