AC_PREREQ([2.69])
AC_INIT([ccprof], [0.1.0])
AC_CONFIG_SRCDIR([preload/scope.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AC_CHECK_HEADER([sys/single_threaded.h], [],
                [AC_MSG_ERROR([ccprof needs Linux with glibc 2.32 or later])])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9])
AC_CHECK_HEADER([unistr.h], [], [AC_MSG_ERROR([libunistring's headers are missing])])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_COND_IF([X86_64],
           [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [:],
                         [AC_MSG_ERROR([Zydis 4 is missing])])])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
