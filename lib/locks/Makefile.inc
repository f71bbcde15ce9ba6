lib_LTLIBRARIES += lib/librankprof-locks.la
lib_librankprof_locks_la_SOURCES = \
	%D%/files.c \
	%D%/objects.c %D%/objects.h \
	%D%/openmp.c \
	%D%/threads.c \
	%D%/waits.c %D%/waits.h
lib_librankprof_locks_la_LDFLAGS = -module -avoid-version -shared
lib_librankprof_locks_la_LIBADD = -ldl
