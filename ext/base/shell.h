/* Splits a shell command line into simple commands. Nothing is expanded or run, and any text is
 * accepted. */
#pragma once

#include "base/arena.h"

enum joint {
    JOINT_END,
    JOINT_SEQUENCE, /* ; or a new line */
    JOINT_AND,
    JOINT_OR,
    JOINT_PIPE,
    JOINT_BACKGROUND,
    JOINT_OPEN, /* the parentheses of a subshell */
    JOINT_CLOSE,
};

struct simple_command {
    const char **words;     /* without quotes or redirections */
    const char **spellings; /* the same words as they were written */
    size_t count;
    bool redirects_output;
    const char *output_file; /* NULL, or where it sends its standard output */
    uint64_t document_hash;  /* of its here-document, or 0 */
    enum joint joint;        /* what follows it */
};

/* Steps over one command, which may have no words, and its joint. The line must be a copy that
 * may be written over. */
struct simple_command shell_take_command(struct arena *arena, struct span *line);

/* Appends a word to a command line, quoted if need be. */
void shell_add_word(struct buffer *line, struct span word);
