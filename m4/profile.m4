# The libraries that merge and read profiles.
AC_DEFUN([RANKPROF_PROFILE], [
RANKPROF_LIBRARY([LIBDW], [libdw], [libdw-dev], [elfutils-devel])
RANKPROF_LIBRARY([SQLITE], [sqlite3], [libsqlite3-dev], [sqlite-devel])
RANKPROF_LIBRARY([ZSTD], [libzstd], [libzstd-dev], [libzstd-devel])
RANKPROF_LIBRARY([JANSSON], [jansson], [libjansson-dev], [jansson-devel])
RANKPROF_LIBRARY([EXPAT], [expat], [libexpat1-dev], [expat-devel])
AC_CHECK_LIB([iberty], [cplus_demangle], [:],
  [RANKPROF_MISSING([libiberty], [libiberty-dev], [binutils-devel])])
AC_SUBST([PROFILE_LIBS],
  ["$LIBDW_LIBS $SQLITE_LIBS $ZSTD_LIBS $JANSSON_LIBS $EXPAT_LIBS $ZLIB_LIBS -liberty -lm"])
])
