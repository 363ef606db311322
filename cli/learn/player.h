/* Plays past conversations into the store, by the path that the hook takes. Steps are written a
 * few at a time, so that memory stays small and running agents' hooks get their turn. */
#pragma once

#include "console/context.h"
#include "learn/sources.h"

/* Starts as {.command = command}, which remembers a failure. */
struct player {
    struct command_context *command;
    struct store *copy; /* NULL, or for a dry run the store in memory that takes the writes */

    struct buffer conversations; /* their names, as the items of a JSON array */
    int64_t commands;
    int64_t edits;
    int64_t logs;
    int64_t seen_before;
    int64_t refused_steps;
    int64_t unreadable_files;
    int64_t unreadable_lines;
    int64_t other_records;

    const struct source *source;
    bool has_begun;
    uint64_t last_conversation;
    struct arena arena; /* of the steps that wait */
    struct finished_command *steps;
    size_t step_count;
    size_t step_bytes;
};

/* From now on the store itself stays as it is. */
void player_use_copy(struct player *player);
void player_play(struct player *player, const struct source *source);
void player_free(struct player *player);
