lib_libformat_la_SOURCES += \
	%D%/encoder.c %D%/encoder.h \
	%D%/rank_file.c %D%/rank_file.h \
	%D%/tables.c %D%/tables.h \
	%D%/tables_access.h %D%/tables_calls.h %D%/tables_compute.h %D%/tables_imported.h \
	%D%/tables_process.h
