/* Pieces that the readers of all agents' payloads and transcripts share. */
#pragma once

#include "base/json.h"
#include "hook/record.h"

/* The first of these members, with spaces between their names, that is there and not "". */
const struct json *first_member(const struct json *object, const char *keys);

/* The same when it is a string, and otherwise absent. */
struct span member_text(const struct json *object, const char *keys);

/* A subagent has a context of its own, and so is a conversation of its own. */
const char *conversation_name(struct arena *arena, const char *session, const char *subagent);

/* The command line in a shell tool's arguments, and the folder that they move it to. */
void read_arguments(struct arena *arena, const struct json *arguments,
                    struct finished_command *command);

/* Whether the line is the label and a number, which becomes the exit code. */
bool read_exit_line(struct span line, const char *label, struct ending *ending);

/* Takes the exit code from a number, and leaves the ending alone for anything else. */
void read_exit_code(const struct json *number, struct ending *ending);

/* Reads an object with the streams and perhaps the exit code, or just the text. */
void read_streams(struct arena *arena, const struct json *response,
                  struct finished_command *command);

/* At most the last `limit` bytes of a regular file, from the start of a line; else absent. */
struct span read_file_end(struct arena *arena, const char *path, size_t limit, bool *is_whole);

/* Takes the output from the file that an agent put it in. When that is gone, or too large to read
 * whole, the command counts as cut. */
void read_output_file(struct arena *arena, const char *path, struct finished_command *command);

/* For output that breaks off early, whose last lines must not be taken for the reason it failed. */
void mark_end_as_lost(struct arena *arena, struct finished_command *command);

/* The last line near the end of the payload's transcript that holds both texts, or NULL. */
const struct json *find_recent_record(struct arena *arena, const struct json *payload,
                                      size_t within_bytes, const char *text, const char *other);

struct span last_line(struct span text);

/* What stands between the first `opening` and the next `closing`; absent when there is none. */
struct span text_between(struct span text, const char *opening, const char *closing);
