lib_libprofile_a_SOURCES += \
	%D%/merge.h \
	%D%/profile.h \
	%D%/utility.c %D%/utility.h
