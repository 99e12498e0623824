/* Cargo: settings and dependencies in its files. */
#ifndef CCPROF_BUILDSYS_CARGO_H
#define CCPROF_BUILDSYS_CARGO_H

#include "profile/buildsys/build_system.h"

/* The user's costliest crate that cargo compiled, or NULL. */
const struct build_unit *cargo_main_crate(const struct recorded *recorded);

/* The setting as one line of a configuration file. */
const char *cargo_setting_line(struct arena *arena, const struct build_change *change);

/* Adds the edits that take a dependency out of a package's manifest. Returns false if it has none.
 */
bool cargo_drop(struct build_files *files, const char *package_folder, const char *crate,
                edit_list *edits);

/* These ask cargo about the project with some edits, in the workshop. The first gives each package
 * with its features, or NULL. */
const char *cargo_list_features(struct build_files *files, const edit_list *edits);

/* Checks what the recorded command builds, or else all targets of the workspace. Returns NULL, or
 * all that cargo printed. */
const char *cargo_check(struct build_files *files, const edit_list *edits, bool takes_all);

/* A file for `cargo --config` with the settings, to be written at `path`. It keeps those that the
 * recorded build took from there. */
const char *cargo_configuration_file(struct build_files *files, const change_list *changes,
                                     const char *path);

#endif
