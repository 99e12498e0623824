AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(ELF_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) \
	$(ZSTD_CFLAGS) $(XXHASH_CFLAGS) $(UNWIND_CFLAGS) $(SQLITE_CFLAGS) $(YAJL_CFLAGS)
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread -Wa,-I$(srcdir) \
	-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR)
ARFLAGS = cr

# The modules are only ever loaded by path, so they need none of libtool's versioning.
moduledir = $(libdir)
module_PROGRAMS = libccprof.so libccprof-companion.so libccprof-writer.so libccprof-unwinder.so \
	libccprof-prober.so
LINK_AS_MODULE = -shared -Wl,-soname,$@ -Wl,-z,defs -Wl,--as-needed

RUNTIME_FILES = \
	include/clang_options.h \
	include/companion.h \
	include/count_format.h \
	include/debug_file.h \
	include/digest.h \
	include/literals.h \
	include/loaded_file.h \
	include/own_program.h \
	include/owner.h \
	include/process_format.h \
	include/recording_folder.h \
	include/sample_format.h \
	include/times.h \
	include/tool_names.h \
	include/unit_format.h \
	include/user_scopes.h \
	preload/base.h \
	preload/companion.h preload/companion.c \
	preload/exports.c preload/exports.h \
	preload/files.h preload/files.c \
	preload/includes.c preload/includes.h \
	preload/journal.h preload/journal.c \
	preload/libc.h preload/libc.c \
	preload/log_file.h preload/log_file.c \
	preload/names.c preload/names.h \
	preload/probes.c preload/probes.h \
	preload/scope.c preload/scope.h \
	preload/session.h preload/session.c \
	preload/settings.c preload/settings.h \
	preload/symbols.h preload/symbols.c \
	preload/table.h preload/table.c \
	preload/thread.c preload/thread.h \
	preload/unit.c preload/unit.h \
	preload/weak_imports.h

libccprof_so_SOURCES = $(RUNTIME_FILES) \
	hooks/abi.c hooks/abi.h \
	hooks/clang/arguments.c hooks/clang/arguments.h \
	hooks/clang/clang.c hooks/clang/clang.h \
	hooks/clang/counting.c hooks/clang/counting.h \
	hooks/clang/declarations.c \
	hooks/clang/definitions.c \
	hooks/clang/directives.c \
	hooks/clang/harvest.c hooks/clang/harvest.h \
	hooks/clang/macros.c \
	hooks/clang/sources.c hooks/clang/sources.h \
	hooks/clang/static_host.c \
	hooks/gcc/declarations.c \
	hooks/gcc/functions.c \
	hooks/gcc/gcc.c hooks/gcc/gcc.h \
	hooks/gcc/layouts.h \
	hooks/gcc/lexer.c \
	hooks/gcc/lookahead.c \
	hooks/gcc/passes.c \
	hooks/gcc/spelling.c \
	hooks/gcc/templates.c \
	hooks/gcc/trees.c hooks/gcc/trees.h \
	hooks/hosts.c hooks/hosts.h \
	hooks/ir_sizes.h \
	hooks/llvm/back_end.c hooks/llvm/back_end.h \
	hooks/llvm/counting.c hooks/llvm/counting.h \
	hooks/llvm/cxx.c hooks/llvm/cxx.h \
	hooks/llvm/details.c hooks/llvm/details.h \
	hooks/llvm/inlined_profiler.c hooks/llvm/inlined_profiler.h \
	hooks/llvm/ir.c hooks/llvm/ir.h \
	hooks/llvm/legacy_pass_manager.c hooks/llvm/legacy_pass_manager.h \
	hooks/llvm/llvm.c hooks/llvm/llvm.h \
	hooks/llvm/new_pass_manager.c hooks/llvm/new_pass_manager.h \
	hooks/llvm/pass_callbacks.c hooks/llvm/pass_callbacks.h \
	hooks/llvm/program.c hooks/llvm/program.h \
	hooks/llvm/redirects.c \
	hooks/llvm/render_guard.c hooks/llvm/render_guard.h \
	hooks/llvm/scope_kinds.c hooks/llvm/scope_kinds.h \
	hooks/llvm/time_trace.c hooks/llvm/time_trace.h \
	hooks/llvm/uses.c hooks/llvm/uses.h \
	hooks/old_outputs.c hooks/old_outputs.h \
	hooks/response_files.c hooks/response_files.h \
	hooks/roles.c hooks/roles.h \
	hooks/rustc/arguments.c hooks/rustc/arguments.h \
	hooks/rustc/cache.c hooks/rustc/cache.h \
	hooks/rustc/calls.c hooks/rustc/calls.h \
	hooks/rustc/counting.c hooks/rustc/counting.h \
	hooks/rustc/dep_info.c hooks/rustc/dep_info.h \
	hooks/rustc/impls.c hooks/rustc/impls.h \
	hooks/rustc/items.c hooks/rustc/items.h \
	hooks/rustc/macros.c hooks/rustc/macros.h \
	hooks/rustc/phases.c hooks/rustc/phases.h \
	hooks/rustc/rustc.c \
	hooks/rustc/spans.c hooks/rustc/spans.h \
	hooks/templates.h \
	hooks/tools/cargo.c \
	hooks/tools/compiler_caches.c \
	hooks/tools/distcc.c \
	hooks/tools/multi_call.c \
	hooks/user_scopes.c \
	preload/entries.c preload/entries.h \
	preload/exec.c \
	preload/executable.c preload/executable.h \
	preload/launch.c preload/launch.h \
	preload/list.h \
	preload/locks.c \
	preload/new_threads.c preload/new_threads.h \
	preload/patterns.h \
	preload/sample_file.c preload/sample_file.h \
	preload/sampling.c \
	preload/spans.h \
	preload/spawn.c \
	preload/users.c \
	preload/wait.c \
	preload/watched.c preload/watched.h
# Each segment costs every process of a build a mapping and a page fault. The link is against an
# empty libc, so that no import has a version: see preload/weak_imports.h.
libccprof_so_LDFLAGS = -shared -nostdlib -Wl,-soname,$@ -Wl,-z,nodelete -Wl,-z,noseparate-code \
	-Wl,--sort-section=name \
	-Wl,--version-script=$(srcdir)/preload/libccprof.map
libccprof_so_LDADD = $(PRELOAD_LAST_FLAGS) preload/empty-libc.so -lgcc
EXTRA_libccprof_so_DEPENDENCIES = preload/libccprof.map
preload/empty-libc.so:
	$(AM_V_CCLD)$(MKDIR_P) preload && $(CC) -shared -nostdlib -Wl,-soname,libc.so.6 -xc /dev/null -o $@
CLEANFILES = preload/empty-libc.so

noinst_LIBRARIES = libunit.a libprofile.a

# The part of profile/ that also runs inside the compiler.
libunit_a_SOURCES = \
	profile/export/chrome.h profile/export/chrome.c \
	profile/model/path_tree.h profile/model/path_tree.c \
	profile/model/totals.h profile/model/totals.c \
	profile/model/unit.c profile/model/unit.h \
	profile/read/optional_records.c profile/read/record_reader.h \
	profile/read/unit_file.h profile/read/unit_file.c \
	profile/read/unit_records.h profile/read/unit_records.c \
	profile/util/bounded_text.h \
	profile/util/libiberty.h \
	profile/util/rust_symbols.c profile/util/rust_symbols.h \
	profile/util/secrets.c profile/util/secrets.h \
	profile/util/utf8.h profile/util/utf8.c
UNIT_LIBS = libunit.a $(JANSSON_LIBS) $(ZSTD_LIBS) -lunistring -liberty

libprofile_a_SOURCES = \
	profile/analyse/analysis.c profile/analyse/analysis.h \
	profile/analyse/attribution.c profile/analyse/attribution.h \
	profile/analyse/baseline_builder.c profile/analyse/baseline_builder.h \
	profile/analyse/cache_use.c profile/analyse/cache_use.h \
	profile/analyse/cargo_findings.c \
	profile/analyse/code_findings.c \
	profile/analyse/crate_rows.c profile/analyse/crate_rows.h \
	profile/analyse/debug_cost.c profile/analyse/debug_cost.h \
	profile/analyse/finding_words.c profile/analyse/finding_words.h \
	profile/analyse/findings.c profile/analyse/findings.h \
	profile/analyse/forecast.c profile/analyse/forecast.h \
	profile/analyse/functions.c profile/analyse/functions.h \
	profile/analyse/header_findings.c \
	profile/analyse/headers.c profile/analyse/headers.h \
	profile/analyse/include_cut.c profile/analyse/include_cut.h \
	profile/analyse/include_graph.c profile/analyse/include_graph.h \
	profile/analyse/job_graph.c profile/analyse/job_graph.h \
	profile/analyse/natives.c profile/analyse/natives.h \
	profile/analyse/packages.c profile/analyse/packages.h \
	profile/analyse/places.c profile/analyse/places.h \
	profile/analyse/reasons.c profile/analyse/reasons.h \
	profile/analyse/rebuild_costs.c profile/analyse/rebuild_costs.h \
	profile/analyse/rebuild_findings.c \
	profile/analyse/rust_findings.c \
	profile/analyse/schedule.c profile/analyse/schedule.h \
	profile/analyse/schedule_findings.c \
	profile/analyse/stall.c profile/analyse/stall.h \
	profile/analyse/steps.c profile/analyse/steps.h \
	profile/analyse/subject.c profile/analyse/subject.h \
	profile/analyse/system_headers.c profile/analyse/system_headers.h \
	profile/analyse/templates.c profile/analyse/templates.h \
	profile/analyse/unit_findings.c \
	profile/analyse/why.c profile/analyse/why.h \
	profile/analyse/why_natives.c profile/analyse/why_natives.h \
	profile/analyse/why_selection.c profile/analyse/why_selection.h \
	profile/analyse/why_sizes.c profile/analyse/why_sizes.h \
	profile/counts/count_exports.c profile/counts/count_exports.h \
	profile/counts/count_file.c profile/counts/count_file.h \
	profile/counts/counts.c profile/counts/counts.h \
	profile/diff/cause_words.c profile/diff/cause_words.h \
	profile/diff/causes.c profile/diff/causes.h \
	profile/diff/comparison.c profile/diff/comparison.h \
	profile/diff/culprits.c profile/diff/culprits.h \
	profile/diff/figures.h \
	profile/diff/flag_effects.c profile/diff/flag_effects.h \
	profile/diff/gates.c profile/diff/gates.h \
	profile/diff/notes.c profile/diff/notes.h \
	profile/diff/pairing.c profile/diff/pairing.h \
	profile/diff/replacement.c profile/diff/replacement.h \
	profile/diff/replacement_words.c profile/diff/replacement_words.h \
	profile/diff/repository.c profile/diff/repository.h \
	profile/diff/row_changes.c profile/diff/row_changes.h \
	profile/diff/slowdowns.c profile/diff/slowdowns.h \
	profile/diff/trend.c profile/diff/trend.h \
	profile/diff/trend_html.c \
	profile/diff/trend_text.c \
	profile/diff/trend_words.c profile/diff/trend_words.h \
	profile/diff/verdict.c profile/diff/verdict.h \
	profile/diff/verdict_formats.c profile/diff/verdict_formats.h \
	profile/diff/verdict_github.c \
	profile/diff/verdict_words.c profile/diff/verdict_words.h \
	profile/diff/yardstick.c profile/diff/yardstick.h \
	profile/export/database.c profile/export/database.h \
	profile/export/lanes.c profile/export/lanes.h \
	profile/export/stacks.c profile/export/stacks.h \
	profile/export/timeline.c profile/export/timeline.h \
	profile/model/arguments.c profile/model/arguments.h \
	profile/model/baseline.c profile/model/baseline.h \
	profile/model/build.c profile/model/build.h \
	profile/model/cost_tree.c profile/model/cost_tree.h \
	profile/model/costs.c profile/model/costs.h \
	profile/model/events.c profile/model/events.h \
	profile/model/minors.c profile/model/minors.h \
	profile/model/pace.h \
	profile/model/table.c profile/model/table.h \
	profile/read/live.c profile/read/live.h \
	profile/read/load.c profile/read/load.h \
	profile/read/losses.c profile/read/losses.h \
	profile/read/probe_outcomes.c profile/read/probe_outcomes.h \
	profile/read/process_log.c profile/read/process_log.h \
	profile/read/process_tree.c profile/read/process_tree.h \
	profile/read/recording.c profile/read/recording.h \
	profile/read/samples.c profile/read/samples.h \
	profile/read/symboliser.c profile/read/symboliser.h \
	profile/read/time_trace_events.c profile/read/time_trace_events.h \
	profile/read/time_trace_file.c profile/read/time_trace_file.h \
	profile/read/time_trace_spans.c profile/read/time_trace_spans.h \
	profile/read/time_traces.c profile/read/time_traces.h \
	profile/read/unit_summary.c profile/read/unit_summary.h \
	profile/read/units.c profile/read/units.h \
	profile/report/baseline_json.c profile/report/baseline_json.h \
	profile/report/count_sections.c profile/report/count_sections.h \
	profile/report/csv.c \
	profile/report/flames.c profile/report/flames.h \
	profile/report/html.c profile/report/html.h \
	profile/report/html_parts.c profile/report/html_parts.h \
	profile/report/json.c \
	profile/report/native_sections.c profile/report/native_sections.h \
	profile/report/page_details.c profile/report/page_details.h \
	profile/report/page_timeline.c profile/report/page_timeline.h \
	profile/report/report.c profile/report/report.h \
	profile/report/saved_secrets.c profile/report/saved_secrets.h \
	profile/report/sections.c \
	profile/report/text.c \
	profile/report/why_text.c profile/report/why_text.h \
	profile/reproduce/c_family.c \
	profile/reproduce/crate.c \
	profile/reproduce/culprit.c \
	profile/reproduce/ir.c profile/reproduce/ir.h \
	profile/reproduce/reproducer.h \
	profile/reproduce/scripts.c \
	profile/tools/bazel.c profile/tools/bazel.h \
	profile/tools/blind_spots.c profile/tools/blind_spots.h \
	profile/tools/caches.c \
	profile/tools/clang.c \
	profile/tools/commands.c profile/tools/commands.h \
	profile/tools/crates.c profile/tools/crates.h \
	profile/tools/distributed.c profile/tools/distributed.h \
	profile/tools/flags.c profile/tools/flags.h \
	profile/tools/gcc.c \
	profile/tools/jobs.c profile/tools/jobs.h \
	profile/tools/languages.c profile/tools/languages.h \
	profile/tools/linkers.c \
	profile/tools/manifest.c profile/tools/manifest.h \
	profile/tools/rust_items.c profile/tools/rust_items.h \
	profile/tools/shown_commands.c profile/tools/shown_commands.h \
	profile/tools/tools.c profile/tools/tools.h \
	profile/tune/assembly.c profile/tune/assembly.h \
	profile/tune/cargo.c \
	profile/tune/cmake.c \
	profile/tune/commands.c profile/tune/commands.h \
	profile/tune/constants.c profile/tune/constants.h \
	profile/tune/edits.c profile/tune/edits.h \
	profile/tune/hand_over.c profile/tune/hand_over.h \
	profile/tune/header_choice.c profile/tune/header_choice.h \
	profile/tune/includes.c \
	profile/tune/linker.c \
	profile/tune/meson.c \
	profile/tune/outcome.c profile/tune/outcome.h \
	profile/tune/outcome_text.c \
	profile/tune/precompile.c \
	profile/tune/runner.c profile/tune/runner.h \
	profile/tune/sameness.c profile/tune/sameness.h \
	profile/tune/sources.c \
	profile/tune/targets.c \
	profile/tune/trades.c \
	profile/tune/trial.c profile/tune/trial.h \
	profile/tune/tune.h \
	profile/tune/unity.c \
	profile/tune/unused_crates.c profile/tune/unused_crates.h \
	profile/tune/workspace.c profile/tune/workspace.h \
	profile/util/demangle.c profile/util/demangle.h \
	profile/util/embed.h \
	profile/util/files.c profile/util/files.h \
	profile/util/heap.c profile/util/heap.h \
	profile/util/history.c profile/util/history.h \
	profile/util/json_file.c profile/util/json_file.h \
	profile/util/json_slices.c profile/util/json_slices.h \
	profile/util/map.c profile/util/map.h \
	profile/util/markup.h \
	profile/util/memory.c profile/util/memory.h \
	profile/util/paths.c profile/util/paths.h \
	profile/util/pipeline.c profile/util/pipeline.h \
	profile/util/quantities.c profile/util/quantities.h \
	profile/util/shorten.c profile/util/shorten.h \
	profile/util/spawn.c profile/util/spawn.h \
	profile/util/terminal.c profile/util/terminal.h \
	profile/util/words.c profile/util/words.h
PROFILE_LIBS = libprofile.a $(UNIT_LIBS) $(ZLIB_LIBS) $(ELF_LIBS) $(SQLITE_LIBS) $(YAJL_LIBS) $(DL_LIBS) -lm

# The assembler embeds the page's files. The variable keeps automake from taking the last line for
# a rule that replaces its own.
PAGE_FILES = profile/report/page/page.html profile/report/page/page.css \
	profile/report/page/address.js profile/report/page/chart.js profile/report/page/flame.js \
	profile/report/page/format.js profile/report/page/main.js profile/report/page/map.js \
	profile/report/page/names.js profile/report/page/overview.js profile/report/page/subject.js \
	profile/report/page/tables.js profile/report/page/timeline.js
PAGE_OBJECT = profile/report/html.$(OBJEXT)
$(PAGE_OBJECT): $(PAGE_FILES)
CMAKE_OBJECT = profile/tune/cmake.$(OBJEXT)
$(CMAKE_OBJECT): profile/tune/functions.cmake
DATABASE_OBJECT = profile/export/database.$(OBJEXT)
$(DATABASE_OBJECT): profile/export/schema.sql
REPRODUCER_OBJECT = profile/reproduce/scripts.$(OBJEXT)
$(REPRODUCER_OBJECT): profile/reproduce/interesting.sh

bin_PROGRAMS = ccprof
COMMAND_FILES = \
	cli/aftermath.c cli/aftermath.h \
	cli/checkup.c cli/checkup.h \
	cli/cli.c cli/cli.h \
	cli/diff.c \
	cli/doctor.c \
	cli/export.c \
	cli/folder.c cli/folder.h \
	cli/library.c cli/library.h \
	cli/listing.c cli/listing.h \
	cli/output.c cli/output.h \
	cli/pace.c cli/pace.h \
	cli/probes.c cli/probes.h \
	cli/record.c \
	cli/report.c \
	cli/reproduce.c \
	cli/sides.c cli/sides.h \
	cli/summary.c cli/summary.h \
	cli/supervise.c cli/supervise.h \
	cli/top.c \
	cli/trend.c \
	cli/trust.c cli/trust.h \
	cli/tune.c \
	cli/why.c
ccprof_SOURCES = cli/main.c $(COMMAND_FILES)
ccprof_LDADD = $(PROFILE_LIBS)

dist_man_MANS = man/ccprof.1 man/ccprof.3
dist_doc_DATA = CHANGELOG.md README.md
manualdir = $(docdir)/docs
dist_manual_DATA = docs/api.md docs/architecture.md docs/compilers.md docs/cost.md docs/counting.md \
	docs/database.md docs/diff.md docs/distributed.md docs/findings.md docs/format.md docs/gcc.md docs/glossary.md docs/hosts.md \
	docs/bazel.md docs/install.md docs/sharing.md \
	docs/page.md docs/peers.md docs/rebuilds.md docs/recording.md \
	docs/report.png docs/reports.md docs/rust.md docs/tune.md docs/tutorial.md
recipedir = $(manualdir)/ci
dist_recipe_DATA = docs/ci/github-actions.yml docs/ci/gitlab-ci.yml

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/ccprof.bash
dist_zshcompletion_DATA = completion/_ccprof

# The loader finds a bare `libccprof.so` in /usr/local/lib only through its cache.
install-data-hook:
	@case '$(DESTDIR)$(libdir)' in /usr/*) PATH="$$PATH:/sbin" ldconfig || true ;; esac

include_HEADERS = include/ccprof.h
lib_LIBRARIES = libccprof-api.a
libccprof_api_a_SOURCES = api/ccprof.c api/counts.c
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ccprof.pc

REDIRECT_FILES = \
	companion/arch.h \
	companion/elf_file.c companion/elf_file.h \
	companion/redirect.c companion/redirect.h
REDIRECT_LIBS = $(ELF_LIBS) $(DL_LIBS)
if X86_64
REDIRECT_FILES += companion/arch_x86_64.c
REDIRECT_LIBS += -lZydis
else
if AARCH64
REDIRECT_FILES += companion/arch_aarch64.c
else
REDIRECT_FILES += companion/arch_other.c
endif
endif

libccprof_companion_so_SOURCES = $(REDIRECT_FILES) \
	companion/companion.c \
	companion/counting/calls.c companion/counting/calls.h \
	companion/counting/flow.c companion/counting/flow.h \
	companion/counting/known.c companion/counting/known.h \
	companion/counting/instrument.c companion/counting/instrument.h companion/counting/llvm_c.h \
	companion/counting/plan.c companion/counting/plan.h \
	companion/function_search.c companion/function_search.h \
	companion/partial_file.c companion/partial_file.h \
	companion/search_cache.c companion/search_cache.h
libccprof_companion_so_LDFLAGS = $(LINK_AS_MODULE) -Wl,--exclude-libs,ALL
libccprof_companion_so_LDADD = libunit.a -liberty $(REDIRECT_LIBS)

# Counted programs get these bytes, so the flags of this build must not reach them.
if X86_64
INSTRUMENT_OBJECT = companion/counting/instrument.$(OBJEXT)
$(INSTRUMENT_OBJECT): companion/counting/runtime.bin
companion/counting/runtime.bin: companion/counting/runtime.c companion/counting/runtime.ld include/count_format.h
	$(AM_V_GEN)$(MKDIR_P) companion/counting && $(CC) -D_GNU_SOURCE -I$(top_srcdir) -Os -Wall $(WERROR) \
	    -ffreestanding -fPIE -fno-stack-protector -fno-jump-tables -mgeneral-regs-only -nostdlib \
	    -static -Wl,-T,$(srcdir)/companion/counting/runtime.ld,--oformat=binary,--build-id=none \
	    $(srcdir)/companion/counting/runtime.c -o $@
CLEANFILES += companion/counting/runtime.bin
endif

libccprof_writer_so_SOURCES = companion/writer.c companion/partial_file.c
libccprof_writer_so_LDFLAGS = $(libccprof_companion_so_LDFLAGS)
libccprof_writer_so_LDADD = $(UNIT_LIBS)

libccprof_prober_so_SOURCES = $(REDIRECT_FILES) companion/partial_file.c companion/search_cache.c \
	companion/probing/calls.c companion/probing/calls.h \
	companion/probing/matches.c companion/probing/matches.h \
	companion/probing/prober.c \
	companion/probing/returns.c companion/probing/returns.h
libccprof_prober_so_LDFLAGS = $(libccprof_companion_so_LDFLAGS) -shared-libgcc
libccprof_prober_so_LDADD = $(libccprof_companion_so_LDADD)

if AARCH64
libccprof_unwinder_so_SOURCES = companion/unwinder_aarch64.c
else
libccprof_unwinder_so_SOURCES = companion/unwinder.c
libccprof_unwinder_so_LDADD = $(UNWIND_LIBS) $(DL_LIBS)
endif
libccprof_unwinder_so_LDFLAGS = $(LINK_AS_MODULE)

if HAVE_CMOCKA
check_PROGRAMS = tests/unit/test_runtime tests/unit/test_unit_file tests/unit/test_text tests/unit/test_costs \
	tests/unit/test_process_log tests/unit/test_diff
if HAVE_REDIRECTS
check_PROGRAMS += tests/unit/test_redirect
endif
endif
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = SAMPLES='$(abs_srcdir)/tests/samples'; export SAMPLES;
TEST_SUPPORT = tests/unit/support.c tests/unit/support.h

tests_unit_test_runtime_SOURCES = tests/unit/test_runtime.c $(TEST_SUPPORT) $(RUNTIME_FILES)
tests_unit_test_runtime_LDADD = $(UNIT_LIBS) $(DL_LIBS) $(CMOCKA_LIBS)
tests_unit_test_unit_file_SOURCES = tests/unit/test_unit_file.c $(TEST_SUPPORT)
tests_unit_test_unit_file_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_text_SOURCES = tests/unit/test_text.c $(TEST_SUPPORT)
tests_unit_test_text_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_costs_SOURCES = tests/unit/test_costs.c $(TEST_SUPPORT)
tests_unit_test_costs_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_process_log_SOURCES = tests/unit/test_process_log.c $(TEST_SUPPORT)
tests_unit_test_process_log_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_diff_SOURCES = tests/unit/test_diff.c $(TEST_SUPPORT)
tests_unit_test_diff_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_redirect_SOURCES = tests/unit/test_redirect.c $(REDIRECT_FILES)
tests_unit_test_redirect_LDFLAGS = -rdynamic
tests_unit_test_redirect_LDADD = $(REDIRECT_LIBS) $(CMOCKA_LIBS)

# `check` would link the modules too, which a sanitizer's runtime does not allow.
check-unit:
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS
.PHONY: check-unit

# scripts/lib/sanitizers.sh builds these, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzz_commands tests/fuzz/fuzz_host
tests_fuzz_fuzz_commands_SOURCES = tests/fuzz/fuzz_commands.c $(COMMAND_FILES)
tests_fuzz_fuzz_commands_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=exit
tests_fuzz_fuzz_commands_LDADD = $(PROFILE_LIBS)
tests_fuzz_fuzz_host_SOURCES = tests/fuzz/fuzz_host.c hooks/rustc/arguments.c \
	preload/executable.c preload/exports.c preload/files.c preload/libc.c preload/settings.c preload/symbols.c
tests_fuzz_fuzz_host_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST = companion/counting/runtime.c companion/counting/runtime.ld \
	$(PAGE_FILES) profile/export/schema.sql profile/reproduce/interesting.sh \
	profile/tune/functions.cmake LICENSE action.yml preload/libccprof.map conda debian examples scripts \
	tests/e2e tests/fuzz/findings tests/fuzz/rustc-arguments tests/inputs tests/samples

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
