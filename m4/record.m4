# The libraries that the recorder loads into the job.
AC_DEFUN([RANKPROF_RECORD], [
RANKPROF_LIBRARY([ZLIB], [zlib], [zlib1g-dev], [zlib-devel])
RANKPROF_LIBRARY([LIBUNWIND], [libunwind-generic], [libunwind-dev], [libunwind-devel])
# libunwind exports _Unwind_* and must not come before libgcc_s, whose state C++ exceptions and
# thread cancellation depend on.
AC_SUBST([RECORD_LIBS], ["-lgcc_s $LIBUNWIND_LIBS $ZLIB_LIBS -ldl -lrt"])

# PAPI is opened at run time, by the name that holds its version.
RANKPROF_LIBRARY([PAPI], [papi], [libpapi-dev], [papi-devel])
papi_directory=$($PKG_CONFIG --silence-errors --variable=libdir papi)
papi_name=$($OBJDUMP -p "$papi_directory/libpapi.so" 2>/dev/null | sed -n 's/^ *SONAME *//p')
AS_IF([test -n "$PAPI_LIBS" && test -z "$papi_name"],
  [RANKPROF_MISSING([$papi_directory/libpapi.so], [libpapi-dev], [papi-devel])])
AC_DEFINE_UNQUOTED([PAPI_LIBRARY], ["$papi_directory/$papi_name"], [The PAPI library to open.])
RANKPROF_SUMMARY([PAPI], [$papi_directory/$papi_name])
])
