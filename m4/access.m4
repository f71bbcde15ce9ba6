# The memory-access analysis needs x86-64 and Zydis.
AC_DEFUN([RANKPROF_ACCESS], [
AM_CONDITIONAL([HAVE_ACCESS], [false])
])
