# The libraries that the recorder loads into the job.
AC_DEFUN([RANKPROF_RECORD], [
RANKPROF_LIBRARY([ZLIB], [zlib], [zlib1g-dev], [zlib-devel])
RANKPROF_LIBRARY([PAPI], [papi], [libpapi-dev], [papi-devel])
RANKPROF_LIBRARY([LIBUNWIND], [libunwind-generic], [libunwind-dev], [libunwind-devel])
# libunwind exports _Unwind_* and must not come before libgcc_s, whose state C++ exceptions and
# thread cancellation depend on.
AC_SUBST([RECORD_LIBS], ["-lgcc_s $LIBUNWIND_LIBS $PAPI_LIBS $ZLIB_LIBS -ldl -lrt"])
])
