/* One simple command, in the form in which commands are compared and stored: without redirections,
 * here-documents and long quoted text, and with paths from the checkout. */
#pragma once

#include "incidents/command_line.h"
#include "incidents/tokens.h"

enum { MOST_JOB_WORDS = 48 };

/* Stands for text that was left out. */
#define ELIDED "..."

struct job {
    const char *words[MOST_JOB_WORDS];
    const char *spellings[MOST_JOB_WORDS];
    size_t count;
    size_t program; /* its position, after variables and launchers */
    enum role role;
    const char *directory;
    bool reads_operands; /* as xargs does */
    uint64_t text_hash;  /* of what was left out, or 0 */
    struct step step;
    const char *feeder; /* NULL, or the command that gives it operands through xargs */
};

/* False when the part has no program. */
bool job_of(struct arena *arena, const char *checkout, const struct part *part, struct job *job);

/* Reads what job_add_text wrote. */
bool job_read(struct arena *arena, const char *checkout, const char *text, const char *directory,
              struct job *job);

/* Appends the command. With `other`, a long one loses most of the words that the two share. */
void job_add_text(struct buffer *out, const struct job *job, const struct job *other);

/* The whole command, after `before`. Never NULL. */
const char *job_text(struct arena *arena, const char *before, const struct job *job);

/* Leaves out the files that a command ends with, and puts `instead` there unless it is NULL. */
void job_drop_files(struct job *job, const char *instead);

bool job_has_word(const struct job *job, const char *word);

/* "cd FOLDER && ", for a job that enters a folder. Never NULL. */
const char *job_entry(struct arena *arena, const struct job *cd);

/* In hex. Never NULL. */
const char *hash_text(struct arena *arena, uint64_t hash);
