/* Finds what `reflect learn` reads, and reads it. Nothing here writes to an agent's files. */
#pragma once

#include "agents/transcript.h"
#include "console/progress.h"

enum source_kind {
    SOURCE_TRANSCRIPT,
    SOURCE_SESSION, /* one of the sessions in OpenCode's database */
    SOURCE_LOG,
};

struct source {
    enum source_kind kind;
    const char *path;
    const char *session;   /* this and `directory` may be NULL */
    const char *directory; /* where the conversation began */
    const char *checkout;
    const char *started_at;
    int64_t size;
};

/* Starts as {.place = place}. */
struct sources {
    const struct place *place;
    struct arena arena;
    struct source *items;
    size_t count;
    int64_t total_size;
    int64_t skipped_files;
};

/* This project's transcripts, of every agent and in every worktree. */
void sources_find(struct sources *sources);

/* A transcript, a log, or a folder of them, whichever project they are from. */
int sources_add(struct sources *sources, const char *path, struct error *error);

/* Oldest first. */
void sources_sort(struct sources *sources);

/* Hands over the file's text until `take` returns false. */
int source_stream(const char *path, bool (*take)(void *context, struct span bytes), void *context,
                  struct error *error);

/* Reads a source that is no log. */
int source_read(const struct source *source, struct transcript *transcript,
                struct progress *progress, struct error *error);
