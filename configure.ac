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

AC_CHECK_FUNC([statx], [], [AC_MSG_ERROR([ccprof needs Linux with glibc 2.28 or later])])
# libccprof.so must not be linked with it.
AC_CHECK_FUNC([dlopen], [], [AC_SUBST([DL_LIBS], [-ldl])])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
PKG_CHECK_MODULES([YAJL], [yajl >= 2])
PKG_CHECK_MODULES([SQLITE], [sqlite3])
PKG_CHECK_MODULES([UNWIND], [libunwind])
PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
AC_CHECK_HEADERS([libiberty/demangle.h], [],
                 [AC_CHECK_HEADER([demangle.h], [], [AC_MSG_ERROR([libiberty's headers are missing])],
                                  [#define HAVE_DECL_BASENAME 1])],
                 [#define HAVE_DECL_BASENAME 1])
AC_CHECK_HEADER([unistr.h], [], [AC_MSG_ERROR([libunistring's headers are missing])])

# These override LDFLAGS. A glibc before 2.36 cannot load packed relocations.
AC_SUBST([PRELOAD_LAST_FLAGS], [-Wl,--no-as-needed])
given_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--fatal-warnings -Wl,-z,nopack-relative-relocs"
AC_LINK_IFELSE([AC_LANG_PROGRAM()],
               [PRELOAD_LAST_FLAGS="$PRELOAD_LAST_FLAGS -Wl,-z,nopack-relative-relocs"])
LDFLAGS=$given_LDFLAGS

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])
AM_CONDITIONAL([HAVE_REDIRECTS], [test "$host_cpu" = x86_64 || test "$host_cpu" = aarch64])
AM_COND_IF([X86_64],
           [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [:],
                         [AC_MSG_ERROR([Zydis 4 is missing])])])

# Only the scanner needs libclang. It has no file for pkg-config, and Debian keeps it out of the
# compiler's sight.
AC_ARG_WITH([libclang],
            [AS_HELP_STRING([--with-libclang=PREFIX], [for tune's rewrites; default: the newest found])],
            [], [with_libclang=check])
AS_CASE([$with_libclang],
        [no], [libclang_prefixes=],
        [yes | check], [libclang_prefixes="$(ls -d /usr/lib/llvm-* 2>/dev/null | sort -rV) /usr"],
        [libclang_prefixes=$with_libclang])
have_libclang=no
given_CPPFLAGS=$CPPFLAGS given_LIBS=$LIBS
AC_MSG_CHECKING([for libclang])
for libclang_prefix in $libclang_prefixes; do
    LIBCLANG_CFLAGS= LIBCLANG_LIBS=-lclang
    AS_IF([test "$libclang_prefix" != /usr],
          [LIBCLANG_CFLAGS="-isystem $libclang_prefix/include"
           LIBCLANG_LIBS="-L$libclang_prefix/lib -lclang"])
    # Debian's loader finds it unaided.
    AS_CASE([$libclang_prefix], [/usr | /usr/lib/llvm-*], [],
            [LIBCLANG_LIBS="$LIBCLANG_LIBS -Wl,-rpath,$libclang_prefix/lib"])
    CPPFLAGS="$given_CPPFLAGS $LIBCLANG_CFLAGS" LIBS="$LIBCLANG_LIBS $given_LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <clang-c/Index.h>],
                                    [return clang_Cursor_isInlineNamespace(clang_getNullCursor());])],
                   [have_libclang=$libclang_prefix; break])
done
CPPFLAGS=$given_CPPFLAGS LIBS=$given_LIBS
AC_MSG_RESULT([$have_libclang])
AS_IF([test "$have_libclang" = no && test "$with_libclang" != no && test "$with_libclang" != check],
      [AC_MSG_ERROR([libclang and its headers are missing])])
AC_SUBST([LIBCLANG_CFLAGS])
AC_SUBST([LIBCLANG_LIBS])
AM_CONDITIONAL([HAVE_LIBCLANG], [test "$have_libclang" != no])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_WITH([zsh-completion-dir],
            [AS_HELP_STRING([--with-zsh-completion-dir=DIR], [default: DATADIR/zsh/site-functions])],
            [], [with_zsh_completion_dir='${datadir}/zsh/site-functions'])
AC_SUBST([zshcompletiondir], [$with_zsh_completion_dir])

# The installed files find each other by relative paths, so that the tree can be moved.
relative_path() (
    test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    eval "from=\"$1\" to=\"$2\""
    eval "from=\"$from\" to=\"$to\""
    realpath -m -s --relative-to="$from" "$to"
)
AC_DEFINE_UNQUOTED([BIN_TO_LIB], ["$(relative_path "$bindir" "$libdir")"],
                   [The folder of the libraries, as seen from that of the program.])
AC_SUBST([LIB_TO_INCLUDE], ["$(relative_path "$libdir" "$includedir")"])

AC_CONFIG_FILES([Makefile ccprof.pc:api/ccprof.pc.in])
AC_OUTPUT
