/* Whether git tracks the store. Every hook asks, and starting git would cost more than the rest of
 * it, so this reads git's index (gitformat-index(5)), and asks git only about what it cannot read.
 */
#include "host/files.h"
#include "host/place.h"
#include "host/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN };

enum { HEADER_SIZE = 12, STAT_SIZE = 40, HAS_MORE_FLAGS = 0x4000, NAME_SIZE_BITS = 0xfff };

/* SQLite would apply a log or journal that came with a commit to the user's own store. */
static const char *const suffixes[] = {"", "-wal", "-journal"};

static size_t big_endian(struct span bytes, size_t size) {
    size_t number = 0;
    for (size_t i = 0; i < size && i < bytes.size; i++) {
        number = number << 8 | (unsigned char)bytes.data[i];
    }
    return number;
}

/* Version 4 gives how many bytes of the last name to drop, in git's own variable-length form. */
static size_t take_dropped_size(struct span *rest) {
    size_t number = 0;
    for (bool goes_on = true; goes_on && rest->size; *rest = span_from(*rest, 1)) {
        goes_on = *rest->data & 0x80;
        number = (number << 7 | (*rest->data & 0x7f)) + goes_on;
    }
    return number;
}

/* Turns `name` into that of the next entry. False when the bytes are no such entry. */
static bool take_entry(struct span *rest, size_t version, size_t hash_size, struct buffer *name) {
    struct span entry = *rest;
    size_t flags = big_endian(span_from(entry, STAT_SIZE + hash_size), 2);
    *rest = span_from(entry, STAT_SIZE + hash_size + (flags & HAS_MORE_FLAGS ? 4 : 2));
    size_t dropped = version == 4 ? take_dropped_size(rest) : name->size;
    buffer_truncate(name, dropped < name->size ? name->size - dropped : 0);
    buffer_add(name, span_take_until(rest, '\0'));
    if (version < 4) { /* padded to a multiple of eight bytes */
        *rest = span_from(entry, (entry.size - rest->size + 7) / 8 * 8);
    }
    return name->size && (flags & NAME_SIZE_BITS) == name->size;
}

/* `wanted` is in lower case, which sorts after every other spelling. Those count too, since a file
 * system may not tell them apart. */
static enum answer search_entries(struct span index, size_t hash_size, const char *wanted) {
    size_t version = big_endian(span_from(index, 4), 4);
    size_t count = big_endian(span_from(index, 8), 4);
    size_t size = strlen(wanted);
    struct span rest = span_from(index, HEADER_SIZE);
    struct buffer name = {0};
    enum answer answer = version >= 2 && version <= 4 ? ANSWER_NO : ANSWER_UNKNOWN;
    while (answer == ANSWER_NO && count-- && strncmp(buffer_text(&name), wanted, size) <= 0) {
        if (!take_entry(&rest, version, hash_size, &name)) {
            answer = ANSWER_UNKNOWN;
        } else if (span_is_ignoring_case(span_head(buffer_span(&name), size), wanted)) {
            for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
                answer = span_is_ignoring_case(span_of(name.data + size), suffixes[i]) ? ANSWER_YES
                                                                                       : answer;
            }
        }
    }
    buffer_free(&name);
    return answer;
}

static enum answer search_index(const char *path, const char *wanted) {
    enum { SHA1_SIZE = 20, SHA256_SIZE = 32 };
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return path_exists(path) ? ANSWER_UNKNOWN : ANSWER_NO;
    }
    struct stat status = {0};
    (void)fstat(file, &status);
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) {
        return ANSWER_UNKNOWN;
    }
    struct span index = {bytes, (size_t)status.st_size};
    /* The index does not say which hash it has. With the wrong one, its entries make no sense. */
    enum answer answer = search_entries(index, SHA1_SIZE, wanted);
    enum answer other = search_entries(index, SHA256_SIZE, wanted);
    answer = answer == ANSWER_UNKNOWN || other == ANSWER_YES ? other : answer;
    munmap(bytes, index.size);
    return answer;
}

/* A split index keeps most of its entries in another file. */
static bool is_split(const char *git_directory) {
    DIR *folder = opendir(git_directory);
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)) &&
           !span_starts(span_of(entry->d_name), "sharedindex.")) {
    }
    if (folder) {
        closedir(folder);
    }
    return entry != NULL;
}

/* Only git's own "no" counts as one. */
static bool ask_git(struct arena *arena, const char *checkout, const char *path) {
    bool is_tracked = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_tracked; i++) {
        const char *pattern = arena_printf(arena, ":(literal,icase)%s%s", path, suffixes[i]);
        const char *words[] = {"git",   "-c", "core.fsmonitor=", "ls-files", "--error-unmatch",
                               pattern, NULL};
        struct process_plan plan = {.words = words,
                                    .directory = checkout,
                                    .input = PROCESS_NOTHING,
                                    .output = PROCESS_NOTHING,
                                    .errors = PROCESS_NOTHING};
        pid_t git = 0;
        is_tracked = !pattern || process_start(&plan, &git) != 0 || process_wait(git) != 1;
    }
    return is_tracked;
}

bool place_store_is_tracked(const struct place *place) {
    struct arena arena = {0};
    const char *git_directory = NULL;
    const char *checkout =
        checkout_above(&arena, path_parent(&arena, place->store), &git_directory);
    const char *index = path_join(&arena, git_directory, "index");
    const char *path = index ? place->store + strlen(checkout) + (checkout[1] != '\0') : NULL;
    char *lower_case = arena_copy(&arena, span_of(path));
    bool is_tracked = arena.failed;
    if (index && lower_case) {
        for (char *c = lower_case; *c; c++) {
            *c = ascii_to_lower(*c);
        }
        enum answer answer =
            is_split(git_directory) ? ANSWER_UNKNOWN : search_index(index, lower_case);
        is_tracked = answer == ANSWER_UNKNOWN ? ask_git(&arena, checkout, path) : answer;
    }
    arena_free(&arena);
    return is_tracked;
}
