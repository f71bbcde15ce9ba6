lib_librecord_la_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/clock.c %D%/clock.h
