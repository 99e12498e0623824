AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(ELF_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread \
	-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR)
ARFLAGS = cr

# The two modules are only ever loaded by path, so they need none of libtool's versioning.
moduledir = $(libdir)
module_PROGRAMS = libccprof.so libccprof-companion.so
LINK_AS_MODULE = -shared -Wl,-z,defs -Wl,--as-needed

RUNTIME_FILES = \
	include/companion.h include/unit_format.h \
	preload/base.h \
	preload/companion.c preload/companion.h \
	preload/files.c preload/files.h \
	preload/includes.c preload/includes.h \
	preload/journal.c preload/journal.h \
	preload/names.c preload/names.h \
	preload/scope.c preload/scope.h \
	preload/session.c preload/session.h \
	preload/settings.c preload/settings.h \
	preload/symbols.c preload/symbols.h \
	preload/table.c preload/table.h \
	preload/thread.c preload/thread.h \
	preload/unit.c preload/unit.h

libccprof_so_SOURCES = $(RUNTIME_FILES) \
	hooks/clang.c \
	hooks/clang_arguments.c hooks/clang_arguments.h \
	hooks/cxx.c hooks/cxx.h \
	hooks/details.c hooks/details.h \
	hooks/legacy_pass_manager.c hooks/legacy_pass_manager.h \
	hooks/llvm.c hooks/llvm.h \
	hooks/llvm_ir.c hooks/llvm_ir.h \
	hooks/new_pass_manager.c hooks/new_pass_manager.h \
	hooks/pass_callbacks.c hooks/pass_callbacks.h \
	hooks/render_guard.c hooks/render_guard.h \
	hooks/scope_kinds.c hooks/scope_kinds.h \
	hooks/time_trace.c hooks/time_trace.h
libccprof_so_LDFLAGS = $(LINK_AS_MODULE) -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/preload/libccprof.map
EXTRA_libccprof_so_DEPENDENCIES = preload/libccprof.map

noinst_LIBRARIES = libprofile.a
libprofile_a_SOURCES = \
	profile/chrome.c profile/chrome.h \
	profile/totals.c profile/totals.h \
	profile/unit.c profile/unit.h \
	profile/unit_file.c profile/unit_file.h \
	profile/unit_records.c profile/unit_records.h \
	profile/utf8.c profile/utf8.h
PROFILE_LIBS = libprofile.a $(JANSSON_LIBS) $(ZLIB_LIBS) -lunistring

REDIRECT_FILES = \
	companion/arch.h \
	companion/elf_symbols.c companion/elf_symbols.h \
	companion/redirect.c companion/redirect.h
REDIRECT_LIBS = $(ELF_LIBS)
if X86_64
REDIRECT_FILES += companion/arch_x86_64.c
REDIRECT_LIBS += -lZydis
else
REDIRECT_FILES += companion/arch_other.c
endif

libccprof_companion_so_SOURCES = $(REDIRECT_FILES) \
	companion/companion.c \
	companion/outputs.c companion/outputs.h
libccprof_companion_so_LDFLAGS = $(LINK_AS_MODULE)
libccprof_companion_so_LDADD = $(PROFILE_LIBS) $(REDIRECT_LIBS)

if HAVE_CMOCKA
check_PROGRAMS = tests/unit/test_runtime tests/unit/test_unit_file
if X86_64
check_PROGRAMS += tests/unit/test_redirect
endif
endif
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = SAMPLES='$(abs_srcdir)/tests/samples'; export SAMPLES;
TEST_SUPPORT = tests/unit/support.c tests/unit/support.h

tests_unit_test_runtime_SOURCES = tests/unit/test_runtime.c $(TEST_SUPPORT) $(RUNTIME_FILES)
tests_unit_test_runtime_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_unit_file_SOURCES = tests/unit/test_unit_file.c $(TEST_SUPPORT)
tests_unit_test_unit_file_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_redirect_SOURCES = tests/unit/test_redirect.c $(REDIRECT_FILES)
tests_unit_test_redirect_LDFLAGS = -rdynamic
tests_unit_test_redirect_LDADD = $(REDIRECT_LIBS) $(CMOCKA_LIBS)

EXTRA_DIST = LICENSE README.md preload/libccprof.map docs examples scripts \
	tests/e2e tests/inputs tests/samples

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
