# The memory-access analysis needs x86-64 and Zydis 4, which has no pkg-config file.
AC_DEFUN([RANKPROF_ACCESS], [
AC_ARG_WITH([zydis], [AS_HELP_STRING([--without-zydis], [leave out --collect memory-access])])
have_access=no
AS_IF([test "$with_zydis" = no], [access_state="left out: --without-zydis"],
  [test "$host_cpu" != x86_64], [access_state="left out: it needs x86-64"],
  [AC_CHECK_HEADER([Zydis/Encoder.h],
     [AC_CHECK_LIB([Zydis], [ZydisEncoderEncodeInstructionAbsolute], [have_access=yes])])
   access_state="left out: no Zydis 4 (Debian: libzydis-dev; RHEL: zydis-devel)"])
AS_IF([test "$have_access" = yes], [access_state=yes],
  [test "$with_zydis" = yes], [RANKPROF_MISSING([Zydis 4 on x86-64], [libzydis-dev], [zydis-devel])])
RANKPROF_SUMMARY([Memory access], [$access_state])
AM_CONDITIONAL([HAVE_ACCESS], [test "$have_access" = yes])
])
