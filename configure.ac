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
