# The HTML report needs its bundle: from the release tarball, or built with Node.js.
AC_DEFUN([RANKPROF_VIEWER], [
AM_CONDITIONAL([HAVE_VIEWER], [false])
])
