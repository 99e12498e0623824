/* The lines that change CMake's targets. They stand at the end of the top CMakeLists.txt, where
 * every target is known; or in a call that is deferred to there. */
#include "profile/buildsys/cmake.h"
#include "profile/replay/commands.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <ctype.h>

#define INCLUDED_MARK \
    "# Written by `ccprof tune`. Use it with -DCMAKE_PROJECT_INCLUDE=/path/to/tune.cmake.\n"
#define WIDEST_LINE 90

struct writer {
    struct build_files *files;
    struct arena *arena;
    FILE *out;
    const char *types; /* With commas between them, if a folder has several; or NULL. */
    int depth;
    size_t column;
};

static void line(struct writer *self, const char *text) {
    fprintf(self->out, "%*s%s\n", 2 * self->depth, "", text);
}

static void open_block(struct writer *self, const char *text) {
    line(self, text);
    self->depth++;
}

static void close_block(struct writer *self, const char *text) {
    self->depth--;
    line(self, text);
}

/* A command is its head, so many words, and its end. */
static void begin(struct writer *self, const char *head) {
    self->column = (size_t)fprintf(self->out, "%*s%s", 2 * self->depth, "", head);
}

static void word(struct writer *self, const char *text) {
    if (self->column + strlen(text) >= WIDEST_LINE)
        self->column = (size_t)fprintf(self->out, "\n%*s", 2 * self->depth + 1, "");
    self->column += (size_t)fprintf(self->out, " %s", text);
}

static void end(struct writer *self) {
    fputs(")\n", self->out);
}

static const char *escaped(struct writer *self, const char *text, const char *special) {
    char *result = arena_allocate(self->arena, 2 * strlen(text) + 1);
    for (char *at = result; *text; text++) {
        if (strchr(special, *text))
            *at++ = '\\';
        *at++ = *text;
    }
    return result;
}

/* As one argument, with the variable for its folder before it. */
static const char *argument(struct writer *self, const char *folder, const char *text) {
    const char *safe = escaped(self, text, "\\\"$;");
    bool is_bare = !folder[0] && !strpbrk(safe, " \t\n\r#()\\");
    return is_bare ? safe : say(self->arena, "\"%s%s\"", folder, safe);
}

static const char *path_argument(struct writer *self, const char *path, bool is_whole) {
    const struct build_files *files = self->files;
    if (path_is_below(files->folder, path) &&
        !path_is_below(files->folder, plan_path(files->top, "CMakeLists.txt")))
        return argument(self, "${CMAKE_CURRENT_BINARY_DIR}/", path_below(files->folder, path));
    return argument(self, is_whole ? "${CMAKE_CURRENT_SOURCE_DIR}/" : "",
                    relative_path(self->arena, files->top, path));
}

/* `value` is an argument. */
static const char *only_if(struct writer *self, const char *condition, const char *value) {
    bool is_quoted = value[0] == '"';
    const char *bare =
        say(self->arena, "%.*s", (int)strlen(value) - 2 * is_quoted, value + is_quoted);
    if (bare[0] == '<')
        bare = say(self->arena, "%.*s$<ANGLE-R>", (int)strlen(bare) - 1, bare);
    return condition ? say(self->arena, "\"$<%s:%s>\"", condition, bare) : value;
}

static void set_on_sources(struct writer *self, const struct target *target,
                           const word_list *sources, const char *property) {
    begin(self, "set_source_files_properties(");
    self->column = WIDEST_LINE;
    VECTOR_FOR_EACH (source, sources)
        word(self, path_argument(self, *source, false));
    self->column = WIDEST_LINE;
    word(self, say(self->arena, "TARGET_DIRECTORY %s PROPERTIES %s", target->name, property));
    end(self);
}

static void write_skipped(struct writer *self, const struct build_change *change,
                          const struct target *target) {
    word_list skipped = {0};
    VECTOR_FOR_EACH (step, &target->compiles) {
        if ((*step)->language && strcmp((*step)->language, change->language) == 0 &&
            !build_change_has_user(change, *step))
            VECTOR_PUSH(&skipped, (*step)->source);
    }
    if (skipped.count)
        set_on_sources(self, target, &skipped, "SKIP_PRECOMPILE_HEADERS ON");
    free(skipped.items);
}

static const char *condition_for_headers(struct writer *self, const struct build_change *change) {
    const char *language = NULL;
    VECTOR_FOR_EACH (step, &change->targets.items[0]->compiles) {
        if (!(*step)->language || strcmp((*step)->language, change->language) != 0)
            language =
                build_change_is_cxx(change) ? "$<COMPILE_LANGUAGE:CXX>" : "$<COMPILE_LANGUAGE:C>";
    }
    const char *type = self->types ? say(self->arena, "$<CONFIG:%s>", self->types) : NULL;
    return language && type ? say(self->arena, "$<AND:%s,%s>", language, type)
           : language       ? language
                            : type;
}

/* A target that an option has left out of the build is passed over. */
static void for_targets(struct writer *self, const target_list *targets, size_t first,
                        const char *command, const char *rest) {
    if (first == targets->count)
        return;
    bool is_one = first + 1 == targets->count;
    const char *name = is_one ? targets->items[first]->name : "${target}";
    if (!is_one) {
        begin(self, "foreach(target");
        for (size_t i = first; i < targets->count; i++)
            word(self, targets->items[i]->name);
        end(self);
        self->depth++;
    }
    open_block(self, say(self->arena, "if(TARGET %s)", name));
    line(self, say(self->arena, "%s(%s %s)", command, name, rest));
    close_block(self, "endif()");
    if (!is_one)
        close_block(self, "endforeach()");
}

static void write_precompiling(struct writer *self, const struct build_change *change) {
    const struct target *owner = change->targets.items[0];
    const char *condition = condition_for_headers(self, change);
    open_block(self, say(self->arena, "if(TARGET %s)", owner->name));
    begin(self, say(self->arena, "target_precompile_headers(%s PRIVATE", owner->name));
    VECTOR_FOR_EACH (header, &change->headers)
        word(self, only_if(self, condition,
                           **header == '<' ? argument(self, "", *header)
                                           : path_argument(self, *header, condition != NULL)));
    end(self);
    write_skipped(self, change, owner);
    for_targets(self, &change->targets, 1, "target_precompile_headers",
                say(self->arena, "REUSE_FROM %s", owner->name));
    for (size_t i = 1; i < change->targets.count; i++) {
        bool has_all = true;
        VECTOR_FOR_EACH (step, &change->targets.items[i]->compiles)
            has_all &= build_change_has_user(change, *step);
        if (has_all)
            continue;
        open_block(self, say(self->arena, "if(TARGET %s)", change->targets.items[i]->name));
        write_skipped(self, change, change->targets.items[i]);
        close_block(self, "endif()");
    }
    close_block(self, "endif()");
}

static void write_batches(struct writer *self, const struct build_change *change) {
    const struct target *target = change->targets.items[0];
    open_block(self, say(self->arena, "if(TARGET %s)", target->name));
    line(self, say(self->arena,
                   "set_target_properties(%s PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)",
                   target->name));
    VECTOR_FOR_EACH (batch, &change->batches)
        set_on_sources(self, target, &batch->sources,
                       say(self->arena, "UNITY_GROUP batch%u", batch->number));
    close_block(self, "endif()");
}

static const char *in_capitals(struct writer *self, const char *text) {
    char *result = (char *)arena_copy(self->arena, text);
    for (char *at = result; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper(*at) : '_';
    return result;
}

static void write_linker(struct writer *self, const struct build_change *change) {
    const char *flag = say(self->arena, "-fuse-ld=%s", change->linker);
    const char *variable =
        in_capitals(self, say(self->arena, "%s_HAS_%s", self->files->name, change->linker));
    line(self, "include(CheckLinkerFlag)");
    line(self, say(self->arena, "check_linker_flag(%s %s %s)",
                   build_change_is_cxx(change) ? "CXX" : "C", flag, variable));
    open_block(self, say(self->arena, "if(%s)", variable));

    for_targets(
        self, &change->targets, 0, "target_link_options",
        say(self->arena, "PRIVATE %s",
            only_if(self, self->types ? say(self->arena, "$<CONFIG:%s>", self->types) : NULL,
                    flag)));
    close_block(self, "endif()");
}

static const struct step *leading_compile(const struct build_files *files) {
    const struct step *found = NULL;
    VECTOR_FOR_EACH (step, &files->recorded->plan.steps) {
        if ((*step)->language && (!found || strcmp(found->language, "c++") != 0))
            found = *step;
    }
    return found;
}

/* Another system, compiler or build type compiles other code, which has not been compared. */
static const char *proved_configurations(struct writer *self) {
    const struct step *first = leading_compile(self->files);
    word_list all = {0};
    bool has_several = false;
    const char *types = "";
    const char *pattern = "";
    for (const struct build_files *files = self->files; files; files = files->next) {
        const struct step *step = leading_compile(files);
        word_list built = cmake_built_types(files);
        const char *own =
            say(self->arena, "%s/%s", step && step_is_by_clang(step) ? "Clang" : "GNU",
                cmake_all_types(files)[0] ? ".*;.*" : escaped(self, built.items[0], "\\\"$"));
        has_several |= cmake_all_types(files)[0] != '\0';
        pattern = words_have(&all, own)
                      ? pattern
                      : say(self->arena, "%s%s%s", pattern, all.count ? "|" : "", own);
        VECTOR_PUSH(&all, own);
        VECTOR_FOR_EACH (type, &built)
            types = say(self->arena, "%s%s%s", types, types[0] ? "," : "", *type);
        free(built.items);
    }
    free(all.items);
    self->types = has_several ? types : NULL;
    return say(self->arena,
               "\"${CMAKE_SYSTEM_NAME}/${CMAKE_%s_COMPILER_ID}/"
               "${CMAKE_BUILD_TYPE}${CMAKE_CONFIGURATION_TYPES}\"\n%*sMATCHES \"^Linux/%s%s%s$\"",
               first && strcmp(first->language, "c") == 0 ? "C" : "CXX", 2 * self->depth + 3, "",
               strchr(pattern, '|') ? "(" : "", pattern, strchr(pattern, '|') ? ")" : "");
}

static void write_changes(struct writer *self, const change_list *changes) {
    static void (*const writers[])(struct writer *, const struct build_change *) = {
        [CHANGE_PRECOMPILE] = write_precompiling,
        [CHANGE_BATCH] = write_batches,
        [CHANGE_LINKER] = write_linker};
    self->depth++;
    VECTOR_FOR_EACH (change, changes)
        writers[(*change)->kind](self, *change);
    self->depth--;
}

void cmake_write(struct build_files *files, const change_list *changes, edit_list *edits) {
    AUTO_FREE char *text = NULL;
    size_t size;
    struct writer self = {files, &files->runner->arena, must(open_memstream(&text, &size)),
                          .types = NULL};
    const char *option = in_capitals(&self, say(self.arena, "%s_FAST_BUILD", files->name));
    line(&self, "# The pattern lists the configurations in which these were shown to give the same "
                "program.");
    line(&self,
         say(self.arena, "option(%s \"Use settings that make the build faster\" ON)", option));
    line(&self,
         say(self.arena, "if(%s AND NOT CMAKE_VERSION VERSION_LESS " CMAKE_OLDEST " AND\n   %s)",
             option, proved_configurations(&self)));
    write_changes(&self, changes);
    line(&self, "endif()");
    fclose(self.out);
    build_files_append(files, edits, plan_path(files->top, "CMakeLists.txt"), text);
}

/* What the build includes now must stay in force. */
static const char *kept_text(struct writer *self, const char *path) {
    const struct build_files *files = self->files;
    const char *entry =
        files->system == &cmake_system ? cmake_cache_entry(files, "CMAKE_PROJECT_INCLUDE") : "";
    const char *used = entry[0] ? plan_path(files->top, entry) : NULL;
    AUTO_FREE char *text = used ? files_read(used, NULL) : NULL;
    if (text && strncmp(text, INCLUDED_MARK, strlen(INCLUDED_MARK)) == 0)
        return arena_copy(self->arena, text);
    return text && used != path
               ? say(self->arena, INCLUDED_MARK "include(%s)\n", argument(self, "", used))
               : INCLUDED_MARK;
}

const char *cmake_included_file(struct build_files *files, const change_list *changes,
                                const char *path) {
    AUTO_FREE char *text = NULL;
    size_t size;
    struct writer self = {files, &files->runner->arena, must(open_memstream(&text, &size)),
                          .depth = 1};
    const char *kept = kept_text(&self, path);
    fputs(kept, self.out);
    if (files->system == &cmake_system && changes->count) {
        unsigned number = 1;
        while (strstr(kept, say(self.arena, "function(ccprof_fixes_%u)", number)))
            number++;
        fprintf(self.out, "\nfunction(ccprof_fixes_%u)\n", number);
        line(&self,
             say(self.arena, "if(CCPROF_TUNE_ANYWAY OR\n     %s)", proved_configurations(&self)));
        write_changes(&self, changes);
        line(&self, "else()");
        line(&self, "  message(WARNING \"ccprof's fixes were proved for another compiler or build "
                    "type, and are not \"\n                    \"applied. Run `ccprof tune` for "
                    "this one, or set CCPROF_TUNE_ANYWAY.\")");
        line(&self, "endif()");
        fprintf(self.out,
                "endfunction()\nif(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)\n  "
                "cmake_language(DEFER CALL ccprof_fixes_%u)\nendif()\n",
                number);
    }
    fclose(self.out);
    return arena_copy(self.arena, text);
}
