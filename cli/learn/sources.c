#include "learn/sources.h"

#include "base/utf16.h"
#include "host/files.h"
#include "learn/opencode_database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 16 * 1024, HEAD_LINES = 100 };

/* Who chose a file. Only one that the user named is taken for a log whatever its name. */
enum origin { FROM_AGENT, FROM_NAMED_FOLDER, FROM_NAME };

int source_stream(const char *path, bool (*take)(void *context, struct span bytes), void *context,
                  struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct decoder decoder = {0};
    ssize_t size = file < 0 ? -1 : 1;
    for (bool wants_more = true; wants_more && size > 0;) {
        char piece[PIECE_SIZE];
        size = read(file, piece, sizeof piece);
        wants_more =
            size >= 0 &&
            take(context, decoder_feed(&decoder, (struct span){piece, (size_t)size}, !size));
    }
    int code = SQLITE_OK;
    if (size < 0 || decoder_failed(&decoder)) {
        code = error_set(error, SQLITE_CANTOPEN, "cannot read %s: %s", path,
                         size < 0 ? strerror(errno) : "it is not valid UTF-16");
    }
    decoder_free(&decoder);
    if (file >= 0) {
        close(file);
    }
    return code;
}

struct reading {
    struct transcript *transcript;
    struct progress *progress;
};

static bool feed(void *context, struct span bytes) {
    struct reading *reading = context;
    struct transcript *transcript = reading->transcript;
    transcript_feed(transcript, bytes);
    reading->progress->done_bytes += (int64_t)bytes.size;
    progress_tick(reading->progress);
    /* With nobody to take the steps, only the head is wanted. */
    return transcript->take || (!transcript->directory &&
                                transcript->records + transcript->unreadable_lines < HEAD_LINES);
}

int source_read(const struct source *source, struct transcript *transcript,
                struct progress *progress, struct error *error) {
    transcript->path = source->path;
    if (source->kind == SOURCE_SESSION) {
        return opencode_read_session(source, transcript, error);
    }
    int code = source_stream(source->path, feed, &(struct reading){transcript, progress}, error);
    transcript_finish(transcript);
    return code;
}

/* The checkout of this project that holds the folder, or NULL. */
static const char *checkout_of(struct sources *sources, const char *directory) {
    const struct place *ours = sources->place;
    if (!directory) {
        return NULL;
    }
    struct place place;
    struct error ignored;
    const char *checkout = NULL;
    bool is_below = path_is_below(directory, ours->root);
    if (place_find(&place, directory, &ignored) != SQLITE_OK) {
        /* It is gone, as a worktree that an agent made inside the project soon is. */
        const char *inside = strstr(directory, "worktrees/") ? directory : ours->root;
        checkout = is_below ? inside : NULL;
    } else if (strcmp(place.root, ours->root) == 0) {
        checkout = arena_copy(&sources->arena, span_of(place.checkout));
    } else if (is_below && !place.is_in_git && !ours->is_in_git) {
        checkout = ours->root;
    }
    place_free(&place);
    return checkout;
}

static void add_source(struct sources *sources, struct source source, enum origin origin) {
    struct arena *arena = &sources->arena;
    source.directory = arena_copy(arena, span_of(source.directory));
    source.checkout = checkout_of(sources, source.directory);
    if (!source.checkout && origin == FROM_AGENT) {
        return;
    }
    if (!source.checkout) {
        source.checkout = source.directory ? source.directory : sources->place->checkout;
    }
    source.path = arena_copy(arena, span_of(source.path));
    source.session = arena_copy(arena, span_of(source.session));
    source.started_at = arena_copy(arena, span_of(source.started_at ? source.started_at : ""));
    struct source *items = arena_extend(arena, sources->items, sources->count, sizeof source);
    if (items) {
        items[sources->count++] = source;
        sources->items = items;
        sources->total_size += source.size;
    }
}

/* False when no agent wrote the file. One that has lost its head cannot be told from a conversation
 * that was read before, so it is skipped. */
static bool add_transcript(struct sources *sources, struct source source, enum origin origin) {
    struct transcript head = {0};
    struct error ignored;
    struct progress unseen = {0};
    bool is_transcript = source_read(&source, &head, &unseen, &ignored) == SQLITE_OK && head.agent;
    if (is_transcript && head.session) {
        source.directory = head.directory;
        source.started_at = head.started_at;
        add_source(sources, source, origin);
    }
    sources->skipped_files += is_transcript && !head.session;
    transcript_free(&head);
    return is_transcript;
}

struct listing {
    struct sources *sources;
    enum origin origin;
};

static void add_session(void *context, const struct source *session) {
    const struct listing *listing = context;
    add_source(listing->sources, *session, listing->origin);
}

/* Claude Code keeps long output in a folder of text files beside a transcript. */
static bool is_named_as_log(struct span path) {
    return !span_has(path, "/tool-results/") &&
           (span_ends(path, ".log") || span_ends(path, ".txt") || span_ends(path, ".xml"));
}

static bool add_file(struct sources *sources, const char *path, const struct stat *status,
                     enum origin origin) {
    struct span name = span_of(path);
    struct source source = {.kind = SOURCE_TRANSCRIPT, .path = path, .size = status->st_size};
    if (span_ends(name, ".db")) {
        return opencode_list_sessions(path, add_session, &(struct listing){sources, origin});
    }
    if (!source.size) {
        return origin == FROM_AGENT;
    }
    if ((origin == FROM_NAME || span_ends(name, ".jsonl") || span_ends(name, ".json")) &&
        add_transcript(sources, source, origin)) {
        return true;
    }
    if (origin == FROM_NAME || (origin == FROM_NAMED_FOLDER && is_named_as_log(name))) {
        source.kind = SOURCE_LOG;
        source.started_at = time_of_milliseconds(&sources->arena, 1e3 * (double)status->st_mtime);
        add_source(sources, source, origin);
        return true;
    }
    return origin == FROM_AGENT && !span_ends(name, ".jsonl");
}

/* Links inside a folder are not followed, so this ends. */
static void add_path(struct sources *sources, const char *path, const struct stat *status,
                     enum origin origin) {
    DIR *folder = S_ISDIR(status->st_mode) ? opendir(path) : NULL;
    if (!folder) {
        sources->skipped_files +=
            !S_ISREG(status->st_mode) || !add_file(sources, path, status, origin);
        return;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct arena arena = {0};
        struct stat inner;
        const char *name = entry->d_name;
        const char *child = path_join(&arena, path, name);
        if (child && !tools_include(".|..|.git|.reflect|node_modules", span_of(name)) &&
            lstat(child, &inner) == 0) {
            add_path(sources, child, &inner, origin == FROM_NAME ? FROM_NAMED_FOLDER : origin);
        }
        arena_free(&arena);
    }
    closedir(folder);
}

void sources_find(struct sources *sources) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        for (size_t i = 0; i < COUNT_OF(agent->transcripts); i++) {
            const char *path = agent_transcripts_path(&sources->arena, agent, i);
            struct stat status;
            if (path && stat(path, &status) == 0) {
                add_path(sources, path, &status, FROM_AGENT);
            }
        }
    }
}

int sources_add(struct sources *sources, const char *path, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return error_set(error, SQLITE_CANTOPEN, "cannot read %s: %s", path, strerror(errno));
    }
    const char *real = path_real(&sources->arena, path);
    if (!real || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        return error_set(error, SQLITE_CANTOPEN, "%s is not a file or a folder", path);
    }
    add_path(sources, real, &status, FROM_NAME);
    return SQLITE_OK;
}

static int compare_times(const void *a, const void *b) {
    const struct source *first = a;
    const struct source *second = b;
    int order = strcmp(first->started_at, second->started_at);
    return order ? order : strcmp(first->path, second->path);
}

void sources_sort(struct sources *sources) {
    if (sources->count && !sources->arena.failed) {
        qsort(sources->items, sources->count, sizeof *sources->items, compare_times);
    }
}
