AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(ELF_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) \
	$(ZSTD_CFLAGS) $(XXHASH_CFLAGS) $(UNWIND_CFLAGS) $(SQLITE_CFLAGS) $(YAJL_CFLAGS)
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread -Wa,-I$(srcdir) \
	-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR)
ARFLAGS = cr

# The modules are only ever loaded by path, so they need none of libtool's versioning.
moduledir = $(libdir)
module_PROGRAMS = libccprof.so libccprof-companion.so libccprof-writer.so libccprof-unwinder.so \
	libccprof-prober.so libccprof-throws.so
LINK_AS_MODULE = -shared -Wl,-soname,$@ -Wl,-z,defs -Wl,--as-needed

RUNTIME_FILES = \
	include/clang_options.h \
	include/companion.h \
	include/count_format.h \
	include/debug_file.h \
	include/digest.h \
	include/job_identity.h \
	include/job_protocol.h \
	include/literals.h \
	include/loaded_file.h \
	include/own_program.h \
	include/owner.h \
	include/process_format.h \
	include/recording_folder.h \
	include/resident.h \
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
	preload/launch_request.h \
	preload/libc.h preload/libc.c \
	preload/log_file.h preload/log_file.c \
	preload/names.c preload/names.h \
	preload/probes.c preload/probes.h \
	preload/rises.c preload/rises.h \
	preload/scope.c preload/scope.h \
	preload/session.h preload/session.c \
	preload/settings.c preload/settings.h \
	preload/symbols.h preload/symbols.c \
	preload/table.h preload/table.c \
	preload/thread.c preload/thread.h \
	preload/thread_state.c preload/thread_state.h \
	preload/unit.c preload/unit.h \
	preload/weak_imports.h

libccprof_so_SOURCES = $(RUNTIME_FILES) \
	hooks/abi.c hooks/abi.h \
	hooks/annotate.c \
	hooks/cargo_state.c hooks/cargo_state.h \
	hooks/clang/aliases.c \
	hooks/clang/arguments.c hooks/clang/arguments.h \
	hooks/clang/clang.c hooks/clang/clang.h \
	hooks/clang/constants.c \
	hooks/clang/counting.c hooks/clang/counting.h \
	hooks/clang/declarations.c \
	hooks/clang/definitions.c \
	hooks/clang/directives.c \
	hooks/clang/harvest.c hooks/clang/harvest.h \
	hooks/clang/line_markers.c \
	hooks/clang/macros.c \
	hooks/clang/sources.c hooks/clang/sources.h \
	hooks/clang/static_host.c \
	hooks/evaluations.c hooks/evaluations.h \
	hooks/gcc/constants.c \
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
	hooks/jobs.c \
	hooks/llvm/back_end.c hooks/llvm/back_end.h \
	hooks/llvm/counting.c hooks/llvm/counting.h \
	hooks/llvm/cxx.c hooks/llvm/cxx.h \
	hooks/llvm/details.c hooks/llvm/details.h \
	hooks/llvm/forced_calls.c hooks/llvm/forced_calls.h \
	hooks/llvm/inlined_profiler.c hooks/llvm/inlined_profiler.h \
	hooks/llvm/ir.c hooks/llvm/ir.h \
	hooks/llvm/legacy_pass_manager.c hooks/llvm/legacy_pass_manager.h \
	hooks/llvm/legacy_passes.c hooks/llvm/legacy_passes.h \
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
	hooks/rustc/objects.c hooks/rustc/objects.h \
	hooks/rustc/phases.c hooks/rustc/phases.h \
	hooks/rustc/proofs.c hooks/rustc/proofs.h \
	hooks/rustc/rustc.c \
	hooks/rustc/spans.c hooks/rustc/spans.h \
	hooks/stopping.c hooks/stopping.h \
	hooks/stopping_folders.c \
	hooks/stopping_tokens.c \
	hooks/templates.h \
	hooks/tools/cargo.c \
	hooks/tools/compiler_caches.c \
	hooks/tools/distcc.c \
	hooks/tools/multi_call.c \
	hooks/user_scopes.c \
	preload/entries.c preload/entries.h \
	preload/exec.c \
	preload/executable.c preload/executable.h \
	preload/held_output.c preload/held_output.h \
	preload/keeper.c preload/keeper.h \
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
	profile/render/export/chrome.h profile/render/export/chrome.c \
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
	profile/attribute/assembling.c profile/attribute/assembling.h \
	profile/attribute/attribution.c profile/attribute/attribution.h \
	profile/attribute/baseline_builder.c profile/attribute/baseline_builder.h \
	profile/attribute/compiler_functions.c profile/attribute/compiler_functions.h \
	profile/attribute/crate_rows.c profile/attribute/crate_rows.h \
	profile/attribute/debug_cost.c profile/attribute/debug_cost.h \
	profile/attribute/functions.c profile/attribute/functions.h \
	profile/attribute/headers.c profile/attribute/headers.h \
	profile/attribute/places.c profile/attribute/places.h \
	profile/attribute/rise_groups.c profile/attribute/rise_groups.h \
	profile/attribute/rises.c profile/attribute/rises.h \
	profile/attribute/steps.c profile/attribute/steps.h \
	profile/attribute/symbols.c profile/attribute/symbols.h \
	profile/attribute/templates.c profile/attribute/templates.h \
	profile/attribute/view_evaluations.c \
	profile/attribute/view_forced_inlining.c \
	profile/attribute/view_large_types.c \
	profile/attribute/view_library_generics.c \
	profile/attribute/view_proofs.c \
	profile/attribute/view_recursion.c \
	profile/attribute/view_relinking.c \
	profile/attribute/views.h \
	profile/buildsys/build_system.c profile/buildsys/build_system.h \
	profile/buildsys/cargo.c profile/buildsys/cargo.h \
	profile/buildsys/cargo_features.c profile/buildsys/cargo_features.h \
	profile/buildsys/cmake.c profile/buildsys/cmake.h \
	profile/buildsys/cmake_lines.c \
	profile/buildsys/make.c \
	profile/buildsys/make_database.c profile/buildsys/make_database.h \
	profile/buildsys/meson.c \
	profile/compare/cause_text.c profile/compare/cause_text.h \
	profile/compare/causes.c profile/compare/causes.h \
	profile/compare/changes.c profile/compare/changes.h \
	profile/compare/comparison.c profile/compare/comparison.h \
	profile/compare/culprits.c profile/compare/culprits.h \
	profile/compare/described_cause.h \
	profile/compare/estimates.c profile/compare/estimates.h \
	profile/compare/figures.h \
	profile/compare/flag_effects.c profile/compare/flag_effects.h \
	profile/compare/flag_scales.c profile/compare/flag_scales.h \
	profile/compare/gates.c profile/compare/gates.h \
	profile/compare/lone_text.c profile/compare/lone_text.h \
	profile/compare/lone_units.c profile/compare/lone_units.h \
	profile/compare/machine_scale.c profile/compare/machine_scale.h \
	profile/compare/memory_causes.c profile/compare/memory_causes.h \
	profile/compare/noise.h \
	profile/compare/notes.c profile/compare/notes.h \
	profile/compare/pairing.c profile/compare/pairing.h \
	profile/compare/replacement.c profile/compare/replacement.h \
	profile/compare/replacement_text.c profile/compare/replacement_text.h \
	profile/compare/row_changes.c profile/compare/row_changes.h \
	profile/compare/rust_names.c profile/compare/rust_names.h \
	profile/compare/slowdowns.c profile/compare/slowdowns.h \
	profile/compare/trend.c profile/compare/trend.h \
	profile/compare/verdict.c profile/compare/verdict.h \
	profile/counts/count_exports.c profile/counts/count_exports.h \
	profile/counts/count_file.c profile/counts/count_file.h \
	profile/counts/counted.h \
	profile/counts/counts.c profile/counts/counts.h \
	profile/graph/analysis.c profile/graph/analysis.h \
	profile/graph/cache_use.c profile/graph/cache_use.h \
	profile/graph/crate_times.c profile/graph/crate_times.h \
	profile/graph/forecast.c profile/graph/forecast.h \
	profile/graph/include_cut.c profile/graph/include_cut.h \
	profile/graph/include_graph.c profile/graph/include_graph.h \
	profile/graph/job_graph.c profile/graph/job_graph.h \
	profile/graph/packages.c profile/graph/packages.h \
	profile/graph/reasons.c profile/graph/reasons.h \
	profile/graph/rebuild_costs.c profile/graph/rebuild_costs.h \
	profile/graph/schedule.c profile/graph/schedule.h \
	profile/graph/stall.c profile/graph/stall.h \
	profile/model/baseline.c profile/model/baseline.h \
	profile/model/build.c profile/model/build.h \
	profile/model/cost_tree.c profile/model/cost_tree.h \
	profile/model/costs.c profile/model/costs.h \
	profile/model/events.c profile/model/events.h \
	profile/model/hashed_names.c profile/model/hashed_names.h \
	profile/model/machine_speed.h \
	profile/model/memory_use.c profile/model/memory_use.h \
	profile/model/raisers.c profile/model/raisers.h \
	profile/model/rust_items.c profile/model/rust_items.h \
	profile/model/shared_costs.c profile/model/shared_costs.h \
	profile/model/table.c profile/model/table.h \
	profile/processes/bazel.c profile/processes/bazel.h \
	profile/processes/blind_spots.c profile/processes/blind_spots.h \
	profile/processes/candidates.c profile/processes/candidates.h \
	profile/processes/commands.c profile/processes/commands.h \
	profile/processes/crates.c profile/processes/crates.h \
	profile/processes/distributed.c profile/processes/distributed.h \
	profile/processes/shown_commands.c profile/processes/shown_commands.h \
	profile/processes/unit_candidate.h \
	profile/prove/crates.c profile/prove/crates.h \
	profile/prove/definitions.c profile/prove/definitions.h \
	profile/prove/difference.c profile/prove/difference.h \
	profile/prove/edit_cost.c profile/prove/edit_cost.h \
	profile/prove/estimate.c profile/prove/estimate.h \
	profile/prove/examination.c profile/prove/examination.h \
	profile/prove/hints.c profile/prove/hints.h \
	profile/prove/initialisers.c profile/prove/initialisers.h \
	profile/prove/judge.c profile/prove/judge.h \
	profile/prove/linked.c profile/prove/linked.h \
	profile/prove/match.c profile/prove/match.h \
	profile/prove/object.c profile/prove/object.h \
	profile/prove/outcome.c profile/prove/outcome.h \
	profile/prove/product.c profile/prove/product.h \
	profile/prove/sameness.c profile/prove/sameness.h \
	profile/prove/timing.c profile/prove/timing.h \
	profile/query/compiler_function_sections.c profile/query/compiler_function_sections.h \
	profile/query/count_sections.c profile/query/count_sections.h \
	profile/query/memory_section.c profile/query/memory_section.h \
	profile/query/rebuild_section.c profile/query/rebuild_section.h \
	profile/query/report.c profile/query/report.h \
	profile/query/sections.c \
	profile/query/selection.c profile/query/selection.h \
	profile/query/subject.c profile/query/subject.h \
	profile/query/why.c profile/query/why.h \
	profile/query/why_compiler_functions.c profile/query/why_compiler_functions.h \
	profile/query/why_selection.c profile/query/why_selection.h \
	profile/query/why_sizes.c profile/query/why_sizes.h \
	profile/read/baseline_json.c profile/read/baseline_json.h \
	profile/read/baseline_units.c profile/read/baseline_units.h \
	profile/read/live.c profile/read/live.h \
	profile/read/load.c profile/read/load.h \
	profile/read/losses.c profile/read/losses.h \
	profile/read/probe_outcomes.c profile/read/probe_outcomes.h \
	profile/read/process_log.c profile/read/process_log.h \
	profile/read/process_tree.c profile/read/process_tree.h \
	profile/read/raisers_json.c profile/read/raisers_json.h \
	profile/read/recording.c profile/read/recording.h \
	profile/read/samples.c profile/read/samples.h \
	profile/read/saved_secrets.c profile/read/saved_secrets.h \
	profile/read/symboliser.c profile/read/symboliser.h \
	profile/read/time_trace_events.c profile/read/time_trace_events.h \
	profile/read/time_trace_file.c profile/read/time_trace_file.h \
	profile/read/time_trace_spans.c profile/read/time_trace_spans.h \
	profile/read/time_traces.c profile/read/time_traces.h \
	profile/read/unit_summary.c profile/read/unit_summary.h \
	profile/read/units.c profile/read/units.h \
	profile/record/admission.c profile/record/admission.h \
	profile/record/compiler_check.c profile/record/compiler_check.h \
	profile/record/crate_edits.c profile/record/crate_edits.h \
	profile/record/file_facts.c profile/record/file_facts.h \
	profile/record/fingerprints.c profile/record/fingerprints.h \
	profile/record/noter.c profile/record/noter.h \
	profile/record/limiter.c profile/record/limiter.h \
	profile/record/memory_capacity.c profile/record/memory_capacity.h \
	profile/record/peak_history.c profile/record/peak_history.h \
	profile/record/speed_probe.c profile/record/speed_probe.h \
	profile/record/tree_meter.c profile/record/tree_meter.h \
	profile/render/export/database.c profile/render/export/database.h \
	profile/render/export/lanes.c profile/render/export/lanes.h \
	profile/render/export/stacks.c profile/render/export/stacks.h \
	profile/render/export/timeline.c profile/render/export/timeline.h \
	profile/render/page/answers.c profile/render/page/answers.h \
	profile/render/page/commands.c profile/render/page/commands.h \
	profile/render/page/flames.c profile/render/page/flames.h \
	profile/render/page/outcomes.c profile/render/page/outcomes.h \
	profile/render/page/packing.c profile/render/page/packing.h \
	profile/render/page/page.c profile/render/page/page.h \
	profile/render/page/sections.c profile/render/page/sections.h \
	profile/render/page/sources.c profile/render/page/sources.h \
	profile/render/page/subjects.c profile/render/page/subjects.h \
	profile/render/page/timeline.c profile/render/page/timeline.h \
	profile/render/page/tracks.c profile/render/page/tracks.h \
	profile/render/memory_text.c profile/render/memory_text.h \
	profile/render/report_csv.c \
	profile/render/report_formats.h \
	profile/render/report_json.c \
	profile/render/report_text.c \
	profile/render/repository.c profile/render/repository.h \
	profile/render/story.c profile/render/story.h \
	profile/render/trend_story.c \
	profile/render/trial_sentences.h \
	profile/render/trial_story.c \
	profile/render/tuning_story.c \
	profile/render/verdict_formats.c profile/render/verdict_formats.h \
	profile/render/verdict_github.c \
	profile/render/verdict_sentences.c profile/render/verdict_sentences.h \
	profile/render/why_text.c profile/render/why_text.h \
	profile/replay/change.c profile/replay/change.h \
	profile/replay/commands.c profile/replay/commands.h \
	profile/replay/confinement.c profile/replay/confinement.h \
	profile/replay/descendants.c profile/replay/descendants.h \
	profile/replay/experiment.c profile/replay/experiment.h \
	profile/replay/lines.c profile/replay/lines.h \
	profile/replay/making.c profile/replay/making.h \
	profile/replay/plan.c profile/replay/plan.h \
	profile/replay/project.c profile/replay/project.h \
	profile/replay/reach.c profile/replay/reach.h \
	profile/replay/real_build.c profile/replay/real_build.h \
	profile/replay/runner.c profile/replay/runner.h \
	profile/replay/scratch.c profile/replay/scratch.h \
	profile/replay/view.c profile/replay/view.h \
	profile/reproduce/c_family.c \
	profile/reproduce/crate.c \
	profile/reproduce/culprit.c \
	profile/reproduce/ir.c profile/reproduce/ir.h \
	profile/reproduce/reproducer.h \
	profile/reproduce/scripts.c \
	profile/rewrite/bodies.c profile/rewrite/bodies.h \
	profile/rewrite/cascade.c profile/rewrite/cascade.h \
	profile/rewrite/codebase.c profile/rewrite/codebase.h \
	profile/rewrite/directives.c profile/rewrite/directives.h \
	profile/rewrite/doubts.c profile/rewrite/doubts.h \
	profile/rewrite/fact_reader.c profile/rewrite/fact_reader.h \
	profile/rewrite/facts.h \
	profile/rewrite/forward.c profile/rewrite/forward.h \
	profile/rewrite/homes.c profile/rewrite/homes.h \
	profile/rewrite/include_lines.c profile/rewrite/include_lines.h \
	profile/rewrite/instances.c profile/rewrite/instances.h \
	profile/rewrite/layout.c profile/rewrite/layout.h \
	profile/rewrite/linking.c profile/rewrite/linking.h \
	profile/rewrite/messages.c profile/rewrite/messages.h \
	profile/rewrite/needs.c profile/rewrite/needs.h \
	profile/rewrite/outline.c profile/rewrite/outline.h \
	profile/rewrite/ownership.c profile/rewrite/ownership.h \
	profile/rewrite/prelude.c profile/rewrite/prelude.h \
	profile/rewrite/propose.c \
	profile/rewrite/reading_order.c profile/rewrite/reading_order.h \
	profile/rewrite/rewrite.h \
	profile/rewrite/scan_command.c profile/rewrite/scan_command.h \
	profile/rewrite/scanner_search.c profile/rewrite/scanner_search.h \
	profile/rewrite/scanning.c profile/rewrite/scanning.h \
	profile/rewrite/search.c profile/rewrite/search.h \
	profile/rewrite/weights.c profile/rewrite/weights.h \
	profile/rules/catalogue/assembler.c \
	profile/rules/catalogue/build_script.c \
	profile/rules/catalogue/built_twice.c \
	profile/rules/catalogue/changed_command.c \
	profile/rules/catalogue/changed_setting.c \
	profile/rules/catalogue/constexpr_function.c \
	profile/rules/catalogue/costly_constant.c \
	profile/rules/catalogue/costly_crate.c \
	profile/rules/catalogue/costly_declaration.c \
	profile/rules/catalogue/costly_function.c \
	profile/rules/catalogue/costly_header.c \
	profile/rules/catalogue/costly_macro.c \
	profile/rules/catalogue/costly_pass.c \
	profile/rules/catalogue/costly_phase.c \
	profile/rules/catalogue/costly_source.c \
	profile/rules/catalogue/costly_template.c \
	profile/rules/catalogue/costly_tool.c \
	profile/rules/catalogue/debug_info.c \
	profile/rules/catalogue/downstream_code.c \
	profile/rules/catalogue/duplicate_version.c \
	profile/rules/catalogue/edited_crate.c \
	profile/rules/catalogue/forced_inlining.c \
	profile/rules/catalogue/frequent_edit.c \
	profile/rules/catalogue/future_time.c \
	profile/rules/catalogue/heavy_header.c \
	profile/rules/catalogue/idle_cores.c \
	profile/rules/catalogue/include_for_bodies.c \
	profile/rules/catalogue/include_guard.c \
	profile/rules/catalogue/large_type.c \
	profile/rules/catalogue/library_template.c \
	profile/rules/catalogue/memory_hog.c \
	profile/rules/catalogue/memory_shortage.c \
	profile/rules/catalogue/more_cores.c \
	profile/rules/catalogue/needless_edge.c \
	profile/rules/catalogue/pch_leftovers.c \
	profile/rules/catalogue/recursive_template.c \
	profile/rules/catalogue/regenerated.c \
	profile/rules/catalogue/repeated_definition.c \
	profile/rules/catalogue/repeated_instantiation.c \
	profile/rules/catalogue/repeated_lto.c \
	profile/rules/catalogue/repeated_proof.c \
	profile/rules/catalogue/repeated_source.c \
	profile/rules/catalogue/rust_generic.c \
	profile/rules/catalogue/rust_item.c \
	profile/rules/catalogue/rust_macro.c \
	profile/rules/catalogue/shared_header.c \
	profile/rules/catalogue/slow_link.c \
	profile/rules/catalogue/stall.c \
	profile/rules/catalogue/start_up.c \
	profile/rules/catalogue/system_headers.c \
	profile/rules/catalogue/unfinished.c \
	profile/rules/catalogue/unseen_source.c \
	profile/rules/catalogue/unused_include.c \
	profile/rules/catalogue/waiting.c \
	profile/rules/catalogue/watched_path.c \
	profile/rules/catalogue/wide_edit.c \
	profile/rules/descriptions.c profile/rules/descriptions.h \
	profile/rules/draft.c profile/rules/draft.h \
	profile/rules/findings.c profile/rules/findings.h \
	profile/rules/fix.h \
	profile/rules/manual.c profile/rules/manual.h \
	profile/rules/memory_words.c profile/rules/memory_words.h \
	profile/rules/ranking.c profile/rules/ranking.h \
	profile/rules/rule.h \
	profile/rules/rule_list.c \
	profile/toolchain/argument.h \
	profile/toolchain/c_syntax.c \
	profile/toolchain/compilers.c profile/toolchain/compilers.h \
	profile/toolchain/flags.c profile/toolchain/flags.h \
	profile/toolchain/invocation.c profile/toolchain/invocation.h \
	profile/toolchain/manifest.c profile/toolchain/manifest.h \
	profile/toolchain/rust_syntax.c \
	profile/toolchain/syntax.h \
	profile/toolchain/tool.h \
	profile/toolchain/tools.c profile/toolchain/tools.h \
	profile/tune/confirm.c profile/tune/confirm.h \
	profile/tune/deliver.c profile/tune/deliver.h \
	profile/tune/dependencies.c \
	profile/tune/features.c \
	profile/tune/groups.c profile/tune/groups.h \
	profile/tune/header_choice.c profile/tune/header_choice.h \
	profile/tune/linker.c \
	profile/tune/objection.c profile/tune/objection.h \
	profile/tune/outcome.c profile/tune/outcome.h \
	profile/tune/packages.c profile/tune/packages.h \
	profile/tune/patches.c profile/tune/patches.h \
	profile/tune/precompile.c \
	profile/tune/proof.c profile/tune/proof.h \
	profile/tune/rebuilding.c profile/tune/rebuilding.h \
	profile/tune/result_folder.c profile/tune/result_folder.h \
	profile/tune/search.c profile/tune/search.h \
	profile/tune/searches.h \
	profile/tune/settings.c \
	profile/tune/source_fixes.c \
	profile/tune/trades.c \
	profile/tune/trial.c profile/tune/trial.h \
	profile/tune/tuning.c profile/tune/tuning.h \
	profile/tune/typical_edits.c profile/tune/typical_edits.h \
	profile/tune/unity.c \
	profile/tune/usage.c profile/tune/usage.h \
	profile/tune/warm_copy.c profile/tune/warm_copy.h \
	profile/util/demangle.c profile/util/demangle.h \
	profile/util/elf_symbols.c profile/util/elf_symbols.h \
	profile/util/embed.h \
	profile/util/files.c profile/util/files.h \
	profile/util/heap.c profile/util/heap.h \
	profile/util/history.c profile/util/history.h \
	profile/util/json_file.c profile/util/json_file.h \
	profile/util/json_slices.c profile/util/json_slices.h \
	profile/util/json_values.h \
	profile/util/map.c profile/util/map.h \
	profile/util/markup.h \
	profile/util/memory.c profile/util/memory.h \
	profile/util/packed_text.c profile/util/packed_text.h \
	profile/util/paths.c profile/util/paths.h \
	profile/util/pipeline.c profile/util/pipeline.h \
	profile/util/prose.c profile/util/prose.h \
	profile/util/quantities.c profile/util/quantities.h \
	profile/util/shell.c profile/util/shell.h \
	profile/util/shorten.c profile/util/shorten.h \
	profile/util/source_text.c profile/util/source_text.h \
	profile/util/spawn.c profile/util/spawn.h \
	profile/util/string_list.h \
	profile/util/terminal.c profile/util/terminal.h \
	profile/util/text_edits.c profile/util/text_edits.h \
	profile/util/word_list.h
PROFILE_LIBS = libprofile.a $(UNIT_LIBS) $(ZLIB_LIBS) $(ELF_LIBS) $(SQLITE_LIBS) $(YAJL_LIBS) $(DL_LIBS) -lresolv -lm

# The assembler embeds the page's files. The variable keeps automake from taking the last line for
# a rule that replaces its own.
PAGE_FILES = profile/render/page/page.html profile/render/page/page.css \
	profile/render/page/address.js profile/render/page/chart.js profile/render/page/elements.js \
	profile/render/page/findings.js profile/render/page/flame.js profile/render/page/format.js \
	profile/render/page/gestures.js profile/render/page/includes.js profile/render/page/links.js \
	profile/render/page/map.js profile/render/page/names.js profile/render/page/overview.js \
	profile/render/page/painter.js profile/render/page/patches.js profile/render/page/search.js \
	profile/render/page/source.js profile/render/page/story.js profile/render/page/subject.js \
	profile/render/page/tables.js profile/render/page/theme.js profile/render/page/timeline.js \
	profile/render/page/trend.js profile/render/page/views.js
PAGE_OBJECT = profile/render/page/page.$(OBJEXT)
$(PAGE_OBJECT): $(PAGE_FILES)
MANUAL_OBJECT = profile/rules/manual.$(OBJEXT)
$(MANUAL_OBJECT): docs/rules.md
DATABASE_OBJECT = profile/render/export/database.$(OBJEXT)
$(DATABASE_OBJECT): profile/render/export/schema.sql
REPRODUCER_OBJECT = profile/reproduce/scripts.$(OBJEXT)
$(REPRODUCER_OBJECT): profile/reproduce/interesting.sh

bin_PROGRAMS = ccprof
COMMAND_FILES = \
	cli/cli.c cli/cli.h \
	cli/compared_builds.c cli/compared_builds.h \
	cli/diff.c \
	cli/doctor.c \
	cli/explain.c \
	cli/export.c \
	cli/folder.c cli/folder.h \
	cli/library.c cli/library.h \
	cli/listing.c cli/listing.h \
	cli/loading.c cli/loading.h \
	cli/outcome.c cli/outcome.h \
	cli/output.c cli/output.h \
	cli/probes.c cli/probes.h \
	cli/record.c \
	cli/report.c \
	cli/reproduce.c \
	cli/running.c cli/running.h \
	cli/summary.c cli/summary.h \
	cli/supervise.c cli/supervise.h \
	cli/top.c \
	cli/trend.c \
	cli/trust.c cli/trust.h \
	cli/try.c \
	cli/tune.c \
	cli/why.c
ccprof_SOURCES = cli/main.c $(COMMAND_FILES)
ccprof_LDADD = $(PROFILE_LIBS)

dist_man_MANS = man/ccprof.1 man/ccprof.3
dist_doc_DATA = CHANGELOG.md LICENSE README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
	docs/README.md docs/api.md docs/architecture.md docs/assistants.md docs/bazel.md \
	docs/commands.md docs/compilers.md docs/cost.md docs/counting.md docs/database.md \
	docs/diff.md docs/distributed.md docs/findings.md docs/format.md docs/gcc.md \
	docs/glossary.md docs/hosts.md docs/install.md docs/json.md docs/memory.md docs/method.md \
	docs/page.md docs/peers.md docs/rebuilds.md docs/recording.md docs/report.png \
	docs/rewrites.md docs/rules.md docs/rust.md docs/sharing.md docs/troubleshooting.md \
	docs/try.md docs/tune.md docs/tutorial.md
recipedir = $(manualdir)/ci
dist_recipe_DATA = docs/ci/github-actions.yml docs/ci/gitlab-ci-simple.yml docs/ci/gitlab-ci.yml
# What the manual links to.
apiheaderdir = $(docdir)/include
apiheader_DATA = include/ccprof.h
apiexampledir = $(docdir)/examples
dist_apiexample_DATA = examples/own_scopes.c
schemadir = $(docdir)/profile/render/export
schema_DATA = profile/render/export/schema.sql
tutorialdir = $(docdir)/examples/wordcount
dist_tutorial_DATA = \
	examples/wordcount/Makefile examples/wordcount/count.cpp examples/wordcount/main.cpp \
	examples/wordcount/print.cpp examples/wordcount/rank.cpp examples/wordcount/text.h \
	examples/wordcount/wordcount.h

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

libccprof_throws_so_SOURCES = companion/throws.c
libccprof_throws_so_LDFLAGS = $(LINK_AS_MODULE)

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

if HAVE_LIBCLANG
module_PROGRAMS += ccprof-scanner
endif
ccprof_scanner_SOURCES = \
	profile/rewrite/scanner/declarations.c profile/rewrite/scanner/declarations.h \
	profile/rewrite/scanner/main.c \
	profile/rewrite/scanner/movable.c profile/rewrite/scanner/movable.h \
	profile/rewrite/scanner/preprocessor.c profile/rewrite/scanner/preprocessor.h \
	profile/rewrite/scanner/scan.c profile/rewrite/scanner/scan.h \
	profile/rewrite/scanner/uses.c profile/rewrite/scanner/uses.h
ccprof_scanner_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCLANG_CFLAGS)
ccprof_scanner_LDFLAGS = -Wl,--as-needed
ccprof_scanner_LDADD = $(PROFILE_LIBS) $(LIBCLANG_LIBS)

if HAVE_CMOCKA
check_PROGRAMS = tests/unit/test_runtime tests/unit/test_unit_file tests/unit/test_text tests/unit/test_costs \
	tests/unit/test_process_log tests/unit/test_diff tests/unit/test_estimate tests/unit/test_objects \
	tests/unit/test_memory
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
tests_unit_test_estimate_SOURCES = tests/unit/test_estimate.c $(TEST_SUPPORT)
tests_unit_test_estimate_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_memory_SOURCES = tests/unit/test_memory.c $(TEST_SUPPORT)
tests_unit_test_memory_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_objects_SOURCES = tests/unit/test_objects.c $(TEST_SUPPORT)
tests_unit_test_objects_LDADD = $(PROFILE_LIBS) $(CMOCKA_LIBS)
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
	$(PAGE_FILES) profile/render/export/schema.sql profile/reproduce/interesting.sh \
	LICENSE action.yml preload/libccprof.map conda debian examples scripts \
	tests/e2e tests/fuzz/findings tests/fuzz/rustc-arguments tests/inputs tests/recordings \
	tests/samples

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
