lib_librecord_la_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/clock.c %D%/clock.h \
	%D%/communicators.c %D%/communicators.h \
	%D%/core.h \
	%D%/extension.c %D%/extension.h \
	%D%/frames.c %D%/frames.h \
	%D%/pair_table.c %D%/pair_table.h \
	%D%/path_cache.c %D%/path_cache.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/regions.c %D%/regions.h \
	%D%/sites.c %D%/sites.h %D%/sites_save.c \
	%D%/stack_words.c %D%/stack_words.h \
	%D%/threads.c %D%/threads.h
