#include "remedies/job.h"

#include "incidents/folders.h"

enum {
    LONGEST_WORD = 120,
    LONGEST_PHRASE = 30,
    LONGEST_WHOLE_COMMAND = 60,
    WORDS_ALWAYS_SHOWN = 3
};

static bool is_long_text(struct span word) {
    return word.size > (span_has(word, " ") ? LONGEST_PHRASE : LONGEST_WORD) ||
           span_has(word, "\n") || span_has(word, "`");
}

/* A path inside the checkout, from the folder that the command ran in. */
static const char *relative_path(struct arena *arena, const char *checkout, const char *folder,
                                 const char *word) {
    struct span rest = span_of(word);
    if (!checkout || *folder == '/' || !span_take(&rest, checkout) ||
        (rest.size && !span_take(&rest, "/"))) {
        return word;
    }
    struct buffer path = {0};
    if (*folder && folder_holds(span_of(folder), rest)) {
        span_take(&rest, folder);
        span_take(&rest, "/");
    } else {
        for (struct span above = span_of(folder); span_take_until(&above, '/').size;) {
            buffer_add_text(&path, "../");
        }
    }
    buffer_add(&path, rest.size || path.size ? rest : span_of("."));
    const char *text = arena_take(arena, &path).data;
    return text ? text : word;
}

bool job_of(struct arena *arena, const char *checkout, const struct part *part, struct job *job) {
    const struct simple_command *command = &part->command;
    *job = (struct job){
        .role = part->role, .directory = part->directory, .text_hash = command->document_hash};
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i];
        const char *spelling = command->spellings[i];
        if (is_long_text(span_of(word)) || job->count == MOST_JOB_WORDS) {
            job->text_hash = job->text_hash * 31 + span_hash(span_of(word));
            word = spelling = ELIDED;
        } else if (word == spelling) {
            word = spelling = relative_path(arena, checkout, part->directory, word);
        }
        bool is_keyword = !job->count && list_has(shell_keywords, ' ', span_of(word));
        if (job->count < MOST_JOB_WORDS && !is_keyword) {
            job->words[job->count] = word;
            job->spellings[job->count++] = spelling;
        }
    }
    struct words words = words_unwrap((struct words){job->words, job->count}, &job->reads_operands);
    job->program = job->count - words.count;
    job->step.directory = job->directory;
    if (words.count) {
        step_read(arena, checkout, words, NULL, &job->step);
    }
    return words.count > 0;
}

bool job_read(struct arena *arena, const char *checkout, const char *text, const char *directory,
              struct job *job) {
    struct command_line line;
    command_line_read(arena, span_of(text), checkout, directory, &line);
    return line.parts && job_of(arena, checkout, line.parts, job);
}

static bool is_file(const char *word) {
    const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;
    const char *dot = *name ? strchr(name + 1, '.') : NULL;
    return dot && ascii_is_alpha(dot[1]) && *word != '-' && !strpbrk(word, "*=");
}

void job_drop_files(struct job *job, const char *instead) {
    size_t count = job->count;
    while (job->count > job->program + 1 && is_file(job->words[job->count - 1])) {
        job->count--;
    }
    if (instead && job->count < count) {
        job->words[job->count] = job->spellings[job->count] = instead;
        job->count++;
    }
}

bool job_has_word(const struct job *job, const char *word) {
    for (size_t i = 0; i < job->count; i++) {
        if (strcmp(job->words[i], word) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_shared(const struct job *job, size_t position, const struct job *other) {
    return job->words[position] == job->spellings[position] &&
           job_has_word(other, job->words[position]) && !strpbrk(job->words[position], "*?[");
}

/* Whether the word is the job's program or its subcommand, which a launcher must not hide. */
static bool is_start(const char *word, const struct job *job) {
    return strcmp(word, job->words[job->program]) == 0 ||
           (job->program + 1 < job->count && strcmp(word, job->words[job->program + 1]) == 0);
}

void job_add_text(struct buffer *out, const struct job *job, const struct job *other) {
    size_t size = 0;
    for (size_t i = 0; i < job->count; i++) {
        size += strlen(job->spellings[i]) + 1;
    }
    bool shortens = other && size > LONGEST_WHOLE_COMMAND;
    bool was_left_out = false;
    for (size_t i = 0; i < job->count; i++) {
        const char *word = job->spellings[i];
        bool follows_new_option =
            i && *job->words[i - 1] == '-' && shortens && !job_has_word(other, job->words[i - 1]);
        bool is_left_out = shortens && i > job->program && !is_start(word, other) && *word != '-' &&
                           !follows_new_option &&
                           (i >= job->program + WORDS_ALWAYS_SHOWN || strchr(word, '/')) &&
                           is_shared(job, i, other);
        if (!is_left_out || !was_left_out) {
            buffer_printf(out, "%s%s", i ? " " : "", is_left_out ? ELIDED : word);
        }
        was_left_out = is_left_out;
    }
}

const char *job_text(struct arena *arena, const char *before, const struct job *job) {
    struct buffer text = {0};
    buffer_add_text(&text, before);
    job_add_text(&text, job, NULL);
    const char *whole = arena_take(arena, &text).data;
    return whole ? whole : "";
}

const char *job_entry(struct arena *arena, const struct job *cd) {
    const char *entry = arena_printf(arena, "%s && ", job_text(arena, "", cd));
    return entry ? entry : "";
}

const char *hash_text(struct arena *arena, uint64_t hash) {
    const char *text = arena_printf(arena, "%016llx", (unsigned long long)hash);
    return text ? text : "";
}
