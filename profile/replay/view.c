#include "profile/replay/view.h"

#include "include/tool_names.h"
#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#define SEPARATORS " \t\n\r=,;:\"'()<>|"
#define LARGEST_BUILD_FILE (256 << 20)

static const char *root_of(const word_list *roots, const char *path) {
    VECTOR_FOR_EACH (root, roots) {
        if (strcmp(*root, path) == 0 || path_is_below(*root, path))
            return *root;
    }
    return NULL;
}

bool view_has(const struct view *view, const char *path) {
    return root_of(view->roots, path) != NULL;
}

const char *view_file(struct view *view, const char *path) {
    return view_has(view, path) ? say(&view->arena, "%s%s", view->store, path) : path;
}

/* How much of the text is a root, or a link that leads into one; or 0. `ends` end a name. */
static size_t match_root(const struct view *view, const char *text, const char *ends, char **real) {
    VECTOR_FOR_EACH (root, view->roots) {
        size_t size = strlen(*root);
        if (strncmp(text, *root, size) == 0 && strchr("/" SEPARATORS, text[size])) {
            *real = xstrdup(*root);
            return size;
        }
    }
    for (size_t size = 0; text[size] == '/';) {
        size += 1 + strcspn(text + size + 1, ends);
        AUTO_FREE char *start = xstrndup(text, size);
        *real = realpath(start, NULL);
        if (!*real || view_has(view, *real))
            return *real ? size : 0;
        free(*real);
    }
    return 0;
}

/* Puts the store before each whole path into a root. The caller frees it. */
static char *respell(const struct view *view, const char *text, const char *ends) {
    char *result;
    size_t result_size;
    FILE *file = must(open_memstream(&result, &result_size));
    for (bool is_in_path = false; *text;) {
        char *real = NULL;
        size_t size = *text == '/' && !is_in_path ? match_root(view, text, ends, &real) : 0;
        is_in_path = *text == '/' || (is_in_path && !strchr(SEPARATORS, *text));
        if (size)
            fprintf(file, "%s%s", view->store, real);
        else
            fputc(*text, file);
        text += size ? size : 1;
        free(size ? real : NULL);
    }
    fclose(file);
    return must(result);
}

const char *view_spell(struct view *view, const char *word) {
    AUTO_FREE char *spelt =
        view->confinement.is_mounted || !strchr(word, '/') ? NULL : respell(view, word, "/,;:\"");
    return spelt ? arena_copy(&view->arena, spelt) : word;
}

const char *view_unspell(struct view *view, const char *word) {
    for (const char *at; (at = strstr(word, view->store));)
        word = say(&view->arena, "%.*s%s", (int)(at - word), word, at + strlen(view->store));
    return word;
}

/* A folder on the way may be a link out of the view. */
static const char *prepare_file(struct view *view, const char *path) {
    const char *file = view_file(view, path);
    AUTO_FREE char *existing = files_parent(file);
    while (access(existing, F_OK) < 0 && strrchr(existing, '/') > existing)
        *strrchr(existing, '/') = '\0';
    AUTO_FREE char *real = realpath(existing, NULL);
    errno = EROFS;
    return real && path_is_below(view->store, real) && files_make_parent(file) &&
                   (unlink(file) == 0 || errno == ENOENT)
               ? file
               : NULL;
}

bool view_write(struct view *view, const char *path, const char *bytes, size_t size) {
    struct stat old;
    bool was_file = lstat(view_file(view, path), &old) == 0 && S_ISREG(old.st_mode);
    const char *file = prepare_file(view, path);
    return file && (!bytes || (files_write(file, bytes, size) &&
                               (!was_file || chmod(file, old.st_mode & ACCESSPERMS) == 0)));
}

bool view_copy_in(struct view *view, const char *path, const char *from) {
    const char *file = prepare_file(view, path);
    return file && files_copy_entry(from, file);
}

bool view_link_in(struct view *view, const char *path, const char *from) {
    const char *file = prepare_file(view, path);
    return file && (link(from, file) == 0 || files_copy(from, file));
}

bool view_files_match(struct view *const views[2], const char *path) {
    size_t sizes[2] = {0};
    AUTO_FREE char *first = files_read(view_file(views[0], path), &sizes[0]);
    AUTO_FREE char *second = files_read(view_file(views[1], path), &sizes[1]);
    size_t size = strlen(views[0]->store);
    for (char *at = first;
         at && (at = memmem(at, sizes[0] - (size_t)(at - first), views[0]->store, size)); at++)
        memcpy(at, views[1]->store, size);
    return first && second && sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
}

struct copier {
    struct view *view;
    const struct view *from;
    const struct selection_of_files *selection;
};

/* The real text, as the view must have it. */
static const char *translate(const struct copier *self, char *text) {
    struct view *view = self->view;
    if (!self->from)
        return view_spell(view, text);
    for (char *at = text; (at = strstr(at, self->from->store));)
        memcpy(at, view->store, strlen(view->store));
    return text;
}

/* A configured build names its folders by their whole paths. A source keeps its text. */
static bool lead_to_view(const struct copier *self, const char *copy, const struct stat *status) {
    size_t size;
    AUTO_FREE char *text =
        status->st_size < LARGEST_BUILD_FILE && !MATCHES(copy, SOURCE_NAMES, "*.rs")
            ? files_read(copy, &size)
            : NULL;
    if (!text || strlen(text) != size)
        return true;
    AUTO_FREE char *own = self->from ? xstrdup(text) : respell(self->view, text, "/" SEPARATORS);
    if (self->from)
        translate(self, own);
    return strcmp(own, text) == 0 ||
           (files_write(copy, own, strlen(own)) &&
            utimensat(AT_FDCWD, copy, (struct timespec[]){status->st_atim, status->st_mtim}, 0) ==
                0);
}

static bool copy_entry(const struct copier *self, const FTSENT *entry, const char *copy) {
    const struct stat *status = entry->fts_statp;
    char target[PATH_MAX] = "";
    if (S_ISDIR(status->st_mode))
        return files_make_folder(copy);
    if (S_ISLNK(status->st_mode))
        return readlink(entry->fts_path, target, sizeof target - 1) > 0 &&
               symlink(translate(self, target), copy) == 0;
    if (!S_ISREG(status->st_mode) || access(entry->fts_path, R_OK) < 0)
        return true;
    if (!self->selection->is_for_build_tool)
        return (self->from && link(entry->fts_path, copy) == 0) ||
               files_copy(entry->fts_path, copy);
    return files_copy(entry->fts_path, copy) &&
           (self->view->confinement.is_mounted || lead_to_view(self, copy, status));
}

/* Returns NULL, or the file that it has failed on. */
static const char *copy_root(const struct copier *self, const char *root) {
    struct view *view = self->view;
    const char *source = self->from ? self->from->store : "";
    FTS *tree = fts_open((char *[]){(char *)say(&view->arena, "%s%s", source, root), NULL},
                         FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    const char *failure = tree ? NULL : root;
    for (FTSENT *entry; !failure && (entry = fts_read(tree));) {
        const char *path = entry->fts_path + strlen(source);
        if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR ||
            entry->fts_level == 0)
            continue;
        bool is_git = entry->fts_level == 1 && strcmp(entry->fts_name, ".git") == 0 &&
                      !S_ISREG(entry->fts_statp->st_mode);
        AUTO_FREE char *copy = concat(view->store, path, NULL);
        if (is_git || strcmp(path, view->confinement.scratch) == 0 ||
            !self->selection->takes(self->selection->context, path, entry->fts_statp))
            fts_set(tree, entry, FTS_SKIP);
        else if (!copy_entry(self, entry, copy) && errno != ENOENT)
            failure = arena_copy(&view->arena, path);
    }
    int error = errno;
    if (tree)
        fts_close(tree);
    errno = error;
    return failure;
}

/* The folders above a root hold links to all else in them, so that paths out of it lead where they
 * did. Git's state is linked only where it cannot be written. */
static void link_surroundings(struct view *view, const char *root) {
    struct arena *arena = &view->arena;
    for (const char *slash = root; slash; slash = strchr(slash + 1, '/')) {
        const char *folder = say(arena, "%.*s", (int)(slash - root), root);
        DIR *listing = opendir(folder[0] ? folder : "/");
        for (const struct dirent *entry; listing && (entry = readdir(listing));) {
            AUTO_FREE char *path = concat(folder, "/", entry->d_name, NULL);
            AUTO_FREE char *mirror = concat(view->store, path, NULL);
            if (symlink(path, mirror) < 0)
                continue;
        }
        if (listing)
            closedir(listing);
    }
    const char *git = say(arena, "%s/.git", root);
    if (confinement_holds(&view->confinement) && access(git, F_OK) == 0 &&
        rmdir(view_file(view, git)) <= 0 && symlink(git, view_file(view, git)) < 0)
        return;
}

/* sccache's server would work outside the view, so the view has one of its own. */
static unsigned free_port(void) {
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_bound = fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
                    getsockname(fd, (struct sockaddr *)&address, &size) == 0;
    close(fd);
    return is_bound ? ntohs(address.sin_port) : 1;
}

/* distcc keeps its locks in the folder that has the user's list of hosts. */
static void copy_farm_hosts(struct arena *arena, const char *own) {
    const char *folder = getenv("DISTCC_DIR");
    const char *home = getenv("HOME");
    if (folder || home)
        files_copy(folder ? say(arena, "%s/hosts", folder) : say(arena, "%s/.distcc/hosts", home),
                   say(arena, "%s/hosts", own));
}

static void set_variables(struct view *view) {
    struct arena *arena = &view->arena;
    const char *own = say(arena, "%s.own", view->store);
    files_make_folder(own);
    copy_farm_hosts(arena, own);
    words_add(&view->variables, LIST(say(arena, "TMPDIR=%s", own), say(arena, "DISTCC_DIR=%s", own),
                                     say(arena, "SCCACHE_DIR=%s/sccache", own),
                                     say(arena, "SCCACHE_SERVER_PORT=%u", free_port()),
                                     "SCCACHE_RECACHE=1", "SCCACHE_CONF=/dev/null"));
}

const char *view_open(struct view *view, const char *scratch, const char *store,
                      const word_list *roots, const struct view *from,
                      const struct selection_of_files *selection) {
    *view = (struct view){store, roots, .confinement.scratch = scratch};
    const char *failure = NULL;
    VECTOR_FOR_EACH (root, roots)
        failure = failure || files_make_folder(view_file(view, *root)) ? failure : *root;
    view->confinement = failure ? view->confinement : confinement_make(scratch, store, roots);
    for (size_t i = 0; i < roots->count && !failure; i++)
        failure = copy_root(&(struct copier){view, from, selection}, roots->items[i]);
    if (failure)
        return say(&view->arena, "%s cannot be copied to %s: %s", failure, scratch,
                   strerror(errno));
    for (size_t i = 0; i < roots->count && !view->confinement.is_mounted; i++)
        link_surroundings(view, roots->items[i]);
    set_variables(view);
    return NULL;
}

void view_close(struct view *view) {
    confinement_free(&view->confinement);
    if (view->store)
        files_remove_tree(view->store);
    free(view->variables.items);
    arena_free(&view->arena);
    *view = (struct view){0};
}
