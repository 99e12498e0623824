#include "cli/folder.h"

#include "cli/cli.h"
#include "include/count_format.h"
#include "include/sample_format.h"
#include "profile/util/paths.h"

#include "include/recording_folder.h"
#include "profile/toolchain/manifest.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Our files are named `ID.SUFFIX` or `NAME.ID.SUFFIX`. */
static bool has_our_name(const char *name) {
    static const char *const suffixes[] = {SEALED_LOG_SUFFIX,
                                           LOG_SUFFIX,
                                           UNIT_SUFFIX,
                                           UNIT_SUFFIX PARTIAL_SUFFIX,
                                           TRACE_SUFFIX,
                                           TRACE_SUFFIX PARTIAL_SUFFIX,
                                           SAMPLES_SUFFIX,
                                           COUNTS_SUFFIX,
                                           SEARCH_SUFFIX,
                                           SEARCH_SUFFIX PARTIAL_SUFFIX,
                                           LOSS_SUFFIX,
                                           MEMO_SUFFIX,
                                           MEMO_SUFFIX PARTIAL_SUFFIX};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        size_t tail = ID_DIGITS + strlen(suffixes[i]);
        if (strlen(name) >= tail && has_suffix(name, suffixes[i])) {
            const char *id = name + strlen(name) - tail;
            return strspn(id, "0123456789abcdef") == ID_DIGITS && (id == name || id[-1] == '.');
        }
    }
    return false;
}

/* Other tools put a hash in a JSON file's name too, but a trace of ours has its unit beside it. */
static bool is_ours(int folder, const char *name) {
    if (!has_our_name(name) || !has_suffix(name, TRACE_SUFFIX))
        return has_our_name(name);
    AUTO_FREE char *unit =
        text_format("%.*s" UNIT_SUFFIX, (int)(strlen(name) - strlen(TRACE_SUFFIX)), name);
    return faccessat(folder, unit, F_OK, 0) == 0;
}

bool folder_is_recording_file(const char *path) {
    return has_our_name(path_last(path)) && !has_suffix(path, TRACE_SUFFIX);
}

/* It is empty while another run is writing it, and for good if that run was killed. */
static bool is_our_ignore_file(int folder, const char *name) {
    int fd = strcmp(name, IGNORE_FILE) == 0 ? openat(folder, name, O_RDONLY | O_NONBLOCK) : -1;
    char text[sizeof IGNORE_ALL + 1] = "";
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    return size == 0 || strcmp(text, IGNORE_ALL) == 0;
}

static bool is_our_cargo_marker(int folder, const char *name) {
    struct stat status;
    return strcmp(name, CARGO_MARKER) == 0 && fstatat(folder, name, &status, 0) == 0 &&
           S_ISDIR(status.st_mode);
}

struct contents {
    VECTOR(char *) ours;
    char *first_foreign;
    size_t foreign_count;
};

static struct contents list_contents(const char *path, int folder) {
    struct contents contents = {0};
    DIR *listing = opendir(path);
    if (!listing)
        cli_fail("%s: cannot record there: %s", path, strerror(errno));
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (is_ours(folder, name))
            VECTOR_PUSH(&contents.ours, xstrdup(name));
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
                 !is_our_ignore_file(folder, name) && !is_our_cargo_marker(folder, name) &&
                 contents.foreign_count++ == 0)
            contents.first_foreign = xstrdup(name);
    }
    closedir(listing);
    return contents;
}

static int open_folder(const char *path) {
    AUTO_FREE char *parents = xstrdup(path);
    for (char *slash = parents; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parents, 0777);
        *slash = '/';
    }
    int folder = recording_make_folder(path) == 0 || errno == EEXIST
                     ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                     : -1;
    if (folder < 0 || access(path, W_OK | X_OK) < 0)
        cli_fail("%s: cannot record there: %s", path, strerror(errno));
    return folder;
}

static void hide_from_git(int folder) {
    int fd = openat(folder, IGNORE_FILE, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd >= 0 && write(fd, IGNORE_ALL, strlen(IGNORE_ALL)) < 0)
        unlinkat(folder, IGNORE_FILE, 0);
    if (fd >= 0)
        close(fd);
}

/* Cargo refuses a workspace in which a folder matches `members` and is no package. */
static void check_workspace(const char *path) {
    AUTO_FREE char *whole = path_resolve("", path);
    AUTO_FREE char *file = text_format("%.*s" CARGO_MARKER, (int)(path_last(whole) - whole), whole);
    struct manifest manifest = manifest_read(file);
    const struct manifest_entry *members = manifest_find(&manifest, "workspace.members");
    const struct manifest_entry *excluded = manifest_find(&manifest, "workspace.exclude");
    if (members && members->value && strstr(members->value, "\"*\"") &&
        !(excluded && excluded->value && strstr(excluded->value, path_last(whole))))
        cli_fail("%s: cargo would take this for a member of the workspace, since %s has `members = "
                 "[\"*\"]`; name a folder elsewhere with -o",
                 path, file);
    manifest_free(&manifest);
}

/* See hooks/tools/cargo.c. Any recording in a package has this effect, whatever was recorded. */
static void hide_from_cargo(int folder, const char *absolute) {
    AUTO_FREE char *parent = xstrdup(absolute);
    for (char *slash; (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        AUTO_FREE char *manifest = concat(parent, "/" CARGO_MARKER, NULL);
        if (access(manifest, F_OK) == 0)
            mkdirat(folder, CARGO_MARKER, 0777);
    }
}

/* It stays open for its lock. */
static int prepared = -1;

void folder_remove_partial_files(void) {
    DIR *listing = flock(prepared, LOCK_EX | LOCK_NB) == 0 ? fdopendir(prepared) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (has_our_name(entry->d_name) && has_suffix(entry->d_name, PARTIAL_SUFFIX))
            unlinkat(prepared, entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
}

char *folder_prepare(const char *path, bool append) {
    check_workspace(path);
    int folder = prepared = open_folder(path);
    if (!append && flock(folder, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        cli_say("%s: another `ccprof record` is writing here, so this one adds to its recording",
                path);
        append = true;
    }
    /* Half of a recording that another run is removing would look like the user's files. */
    if (append)
        flock(folder, LOCK_SH);
    struct contents contents = list_contents(path, folder);
    if (contents.foreign_count && contents.ours.count == 0)
        cli_fail("%s: holds other files, such as `%s`, and no recording; name an empty or new "
                 "folder with -o",
                 path, contents.first_foreign);
    if (contents.foreign_count && !append)
        cli_say("%s: replacing the recording, and leaving other files, such as `%s`, alone", path,
                contents.first_foreign);
    VECTOR_FOR_EACH (name, &contents.ours) {
        if (!append && !has_suffix(*name, MEMO_SUFFIX) && unlinkat(folder, *name, 0) < 0 &&
            errno != ENOENT)
            cli_fail("%s/%s: cannot remove the earlier recording: %s", path, *name,
                     strerror(errno));
        free(*name);
    }
    if (contents.foreign_count == 0)
        hide_from_git(folder);
    free(contents.ours.items);
    free(contents.first_foreign);
    flock(folder, LOCK_SH);

    char *absolute = realpath(path, NULL);
    if (!absolute)
        cli_fail("%s: cannot record there: %s", path, strerror(errno));
    if (contents.foreign_count == 0)
        hide_from_cargo(folder, absolute);
    return absolute;
}
