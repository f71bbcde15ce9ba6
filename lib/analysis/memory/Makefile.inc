lib_libanalysis_a_SOURCES += \
	%D%/cache.c \
	%D%/census.c \
	%D%/coverage.c %D%/coverage.h \
	%D%/curves.c \
	%D%/glossary.c \
	%D%/loops.c %D%/loops.h \
	%D%/memory_access.c \
	%D%/model.c %D%/model.h \
	%D%/patterns.c %D%/patterns.h \
	%D%/site_patterns.c \
	%D%/wording.c
