AC_PREREQ([2.69])
AC_INIT([rankprof], [0.1.0])
AC_CONFIG_SRCDIR([lib/format/tables.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_AWK
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
AC_ARG_VAR([PYTHON], [Python 3, which generates the wrappers and runs the tests])
AC_PATH_PROG([PYTHON], [python3])
AS_IF([test -z "$PYTHON"], [RANKPROF_MISSING([Python 3], [python3], [python3])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([DEPENDENCY_CFLAGS])

RANKPROF_MPI
RANKPROF_RECORD
RANKPROF_PROFILE
RANKPROF_ACCESS
RANKPROF_VIEWER
m4_foreach_w([part], [FORTRAN ACCESS VIEWER],
  [AM_COND_IF([HAVE_]part, [built=1], [built=0])
   AC_DEFINE_UNQUOTED([WITH_]part, [$built], [Whether this part is built.])
])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
  [RANKPROF_SUMMARY([Unit tests], [left out: no cmocka (Debian: libcmocka-dev; RHEL: libcmocka-devel)])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AS_IF([$PYTHON -c 'import pytest' 2>/dev/null], [],
  [RANKPROF_SUMMARY([make check], [needs a PYTHON with pytest (Debian and RHEL: python3-pytest)])])

AS_IF([test -n "$rankprof_missing"], [AC_MSG_ERROR([these are missing:$rankprof_missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

RANKPROF_SUMMARY([Prefix], [$prefix])
AS_ECHO(["
rankprof $PACKAGE_VERSION is configured:$rankprof_summary
"])
