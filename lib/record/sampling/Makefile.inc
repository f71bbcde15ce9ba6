lib_librecord_la_SOURCES += \
	lib/record/modules.c lib/record/modules.h \
	lib/record/stack.c lib/record/stack.h \
	lib/record/unwind/mappings.c lib/record/unwind/mappings.h \
	lib/record/unwind/registers.h \
	lib/record/unwind/rules.c lib/record/unwind/rules.h \
	%D%/sampling.h
