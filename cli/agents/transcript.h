/* Reads an agent's own record of a conversation, one record at a time and in bounded memory, into
 * the commands and edits that the hook would have seen. */
#pragma once

#include "agents/agents.h"
#include "agents/payload.h"

enum { LONGEST_RECORD = 4 * 1024 * 1024, MOST_WAITING_CALLS = 64 };

/* A call whose result is in a later record. */
struct waiting_call {
    struct arena arena;
    const char *key;
    struct span command; /* absent for an edit */
    const char *directory;
};

/* How far the first JSON value has been read. It may be a whole conversation. */
struct document_scan {
    size_t depth;
    bool is_in_string;
    bool is_escaped;
    bool spans_lines;
    enum { BEFORE_MESSAGES, IN_MESSAGES, AFTER_MESSAGES, AFTER_DOCUMENT } place;
};

/* Starts as {0}, with `take` and `context` if the steps are wanted. */
struct transcript {
    const char *path;
    const struct agent *agent; /* NULL until a record has told which */

    /* Gets a command, or for an edit only the conversation, key and time. */
    void (*take)(void *context, const struct finished_command *step);
    void *context;

    /* What the records have said so far; each may be NULL. */
    const char *session;
    const char *directory; /* where the conversation began */
    const char *started_at;

    int64_t records;
    int64_t useful_records; /* that began or ended a step */
    int64_t unreadable_lines;

    /* For the dialects. */
    struct arena arena;        /* lasts as long as the transcript */
    struct arena record_arena; /* and this, as long as a record */
    bool has_whole_commands;   /* in records of their own, so the model's calls add nothing */
    struct waiting_call waiting[MOST_WAITING_CALLS];
    size_t next_waiting;

    bool is_record_useful;
    struct document_scan document;
    struct buffer line;
    bool is_line_too_long;
};

/* Pieces may end anywhere. */
void transcript_feed(struct transcript *transcript, struct span bytes);

/* Reads one record, of any number of lines. */
void transcript_read(struct transcript *transcript, struct span text);

/* Reads a last line that has no line break. */
void transcript_finish(struct transcript *transcript);
void transcript_free(struct transcript *transcript);

/* For the dialects. The first session, folder and time that are given stay. */
void transcript_describe(struct transcript *transcript, const char *session, const char *directory,
                         const char *time);

/* A step of this session, and of this subagent unless that is NULL. */
struct finished_command transcript_step(struct transcript *transcript, const char *subagent,
                                        const char *key, const char *time);

/* Passes on an edit, or a command that has a result. */
void transcript_add(struct transcript *transcript, const struct finished_command *step);

/* Keeps a step's command and folder until transcript_resume is given a step with the same key. */
void transcript_wait(struct transcript *transcript, const struct finished_command *step);
bool transcript_resume(struct transcript *transcript, struct finished_command *step);

/* Milliseconds since 1970 as a stored time, or NULL. */
const char *time_of_milliseconds(struct arena *arena, double milliseconds);
