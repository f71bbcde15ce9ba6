# RANKPROF_MISSING(WHAT, DEBIAN-PACKAGE, RHEL-PACKAGE)
# Notes a missing requirement, so that one run of configure names them all.
AC_DEFUN([RANKPROF_MISSING],
  [rankprof_missing="$rankprof_missing
  $1 (Debian: $2; RHEL: $3)"])

# RANKPROF_LIBRARY(VARIABLE, PKG-CONFIG-NAME, DEBIAN-PACKAGE, RHEL-PACKAGE)
AC_DEFUN([RANKPROF_LIBRARY],
  [PKG_CHECK_MODULES([$1], [$2], [], [RANKPROF_MISSING([$2], [$3], [$4])])
   DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $$1_CFLAGS"])

# RANKPROF_SUMMARY(PART, STATE)
AC_DEFUN([RANKPROF_SUMMARY],
  [rankprof_summary="$rankprof_summary
  $(printf '%-16s' "$1") $2"])
