#include "profile/tune/hand_over.h"

#include "profile/tune/commands.h"
#include "profile/tune/edits.h"
#include "profile/util/files.h"

#include <errno.h>

const char *hand_over_batch_name(struct tune *tune, const struct compile *batch) {
    return SAY("unity%u.%s", batch->number, batch->members.items[0]->is_cxx ? "cpp" : "c");
}

const char *hand_over_header_name(struct tune *tune, const struct precompiled *precompiled) {
    return SAY("pch%u.h", precompiled->number);
}

struct writer {
    struct tune *tune;
    const char *folder;
    const char *problem;
    FILE *file;
    char *text;
    size_t size;
};

static void save(struct writer *self, const char *name, const char *text, size_t size) {
    struct tune *tune = self->tune;
    const char *path = SAY("%s/%s", self->folder, name);
    if (!self->problem && !files_write(path, text, size))
        self->problem = SAY("%s: cannot write: %s", path, strerror(errno));
}

static void save_text(struct writer *self, const char *name, const char *text) {
    save(self, name, text, strlen(text));
}

static FILE *begin(struct writer *self) {
    return self->file = must(open_memstream(&self->text, &self->size));
}

static void end(struct writer *self, const char *name) {
    fclose(self->file);
    save(self, name, self->text, self->size);
    free(self->text);
}

const char *hand_over(struct tune *tune, const char *folder) {
    struct writer self = {.tune = tune, .folder = folder};
    edits_write_patch(tune, begin(&self));
    end(&self, PATCH_FILE);
    if (tune->is_cargo) {
        fputs("# Made by `ccprof tune`. Use it with `cargo --config`, or move it to "
              ".cargo/config.toml.\n",
              begin(&self));
        VECTOR_FOR_EACH (setting, &tune->settings)
            fprintf(self.file, "%s\n", *setting);
        end(&self, CARGO_FILE);
        return self.problem;
    }
    cmake_write(tune, begin(&self));
    end(&self, CMAKE_FILE);
    if (tune->cmake_folder || !hand_over_has_commands(tune))
        return self.problem;
    compile_list compiles = sources_compiles(tune);
    VECTOR_FOR_EACH (compile, &compiles) {
        if ((*compile)->number)
            save_text(&self, hand_over_batch_name(tune, *compile),
                      oldcmd_batch_text(tune, *compile, NULL));
    }
    free(compiles.items);
    VECTOR_FOR_EACH (precompiled, &tune->precompileds)
        save_text(&self, hand_over_header_name(tune, *precompiled),
                  oldcmd_header_text(tune, *precompiled, NULL));
    meson_write(tune, begin(&self), folder);
    end(&self, MESON_FILE);
    return self.problem;
}
