#include "remedies/mistake.h"

#include "incidents/notes.h"
#include "remedies/remedy.h"

#include <stddef.h>

enum { LONGEST_ERROR = 200, LONGEST_LINE = 120 };

#define FIELD(name)                                                                                \
    { #name, offsetof(struct mistake, name) }
static const struct member {
    const char *name;
    size_t offset;
} text_fields[] = {FIELD(key),
                   FIELD(error),
                   FIELD(file),
                   FIELD(command),
                   FIELD(directory),
                   FIELD(line),
                   FIELD(text_hash),
                   FIELD(done),
                   FIELD(steps),
                   FIELD(category),
                   FIELD(pending_id),
                   FIELD(pending_fix),
                   FIELD(pending_failed),
                   FIELD(tool),
                   FIELD(fingerprint),
                   FIELD(entry)},
  number_fields[] = {FIELD(run),
                     FIELD(incident),
                     FIELD(commands),
                     FIELD(is_misuse),
                     FIELD(is_missing),
                     FIELD(is_about_code),
                     FIELD(is_of_test),
                     FIELD(is_edited),
                     FIELD(is_about_pattern),
                     FIELD(is_pending_general),
                     FIELD(is_pending_change)};

struct mistake mistake_from(const struct json *object) {
    struct mistake mistake = {0};
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const char *text = json_text(json_member(object, text_fields[i].name));
        *(const char **)((char *)&mistake + text_fields[i].offset) = text ? text : "";
    }
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        *(int *)((char *)&mistake + number_fields[i].offset) =
            json_int(json_member(object, number_fields[i].name), 0);
    }
    return mistake;
}

void mistake_keep_open(struct plan *plan, const struct mistake *mistake) {
    struct buffer *out = &plan->open_mistakes;
    json_add_comma(out);
    buffer_add_char(out, '{');
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const char *text = *(const char *const *)((const char *)mistake + text_fields[i].offset);
        json_add_member(out, text_fields[i].name, stored_text(plan->lookup, text));
    }
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        json_add_number(out, number_fields[i].name,
                        *(const int *)((const char *)mistake + number_fields[i].offset));
    }
    buffer_add_char(out, '}');
}

bool mistake_is_of_surroundings(const struct mistake *mistake) {
    return list_has("import dependency environment configuration", ' ', span_of(mistake->category));
}

/* Drops the folders of "/usr/bin/python3: ..." and the packages of "app.db.LockError: ...". */
static struct span without_qualifier(const char *message) {
    struct span whole = span_of(message);
    size_t end = strcspn(message, ": ");
    size_t start = 0;
    for (size_t i = 0; message[end] == ':' && message[end + 1] == ' ' && i < end; i++) {
        bool ends_folder =
            *message == '/' && message[i] == '/' && span_ends(span_head(whole, i), "bin");
        bool ends_package = message[i] == '.' && ascii_is_upper(message[i + 1]);
        start = ends_folder || ends_package ? i + 1 : start;
    }
    return span_from(whole, start);
}

/* The message as one short line, without this machine's path to the checkout. */
static const char *error_line(const struct plan *plan, const char *message) {
    const char *checkout = plan->run->checkout;
    struct buffer text = {0};
    struct span rest = without_qualifier(message);
    for (size_t at = 0; checkout && checkout[0] && checkout[1] &&
                        (at = span_find(rest, checkout)) != SPAN_NOT_FOUND;) {
        buffer_add(&text, span_head(rest, at));
        rest = span_from(rest, at + strlen(checkout));
        buffer_add_text(&text, span_take(&rest, "/") ? "" : ".");
    }
    buffer_add(&text, rest);
    struct span whole = arena_take(plan_arena(plan), &text);
    note_add_text(&text, whole, LONGEST_ERROR);
    return arena_take(plan_arena(plan), &text).data;
}

bool mistake_open(const struct plan *plan, const struct run_error *cause,
                  const struct part *culprit, struct mistake *mistake) {
    const struct run *run = plan->run;
    struct arena *arena = plan_arena(plan);
    const struct diagnostic *error = &cause->diagnostic;
    const struct incident *incident =
        &plan->incidents[(cause->same_as ? cause->same_as : cause) - run->errors];
    struct job job;
    struct buffer done = {0};
    size_t count = 0;
    for (const struct part *part = run->line.parts; part != culprit && count++ < MOST_PARTS;
         part = part->next) {
        if (part->role != ROLE_SHOWS && job_of(arena, run->checkout, part, &job)) {
            buffer_printf(&done, "%s\n", job_text(arena, "", &job));
        }
    }
    *mistake = mistake_from(NULL);
    mistake->done = arena_take(arena, &done).data;
    const struct part *blamed = run_blamed_part(run, error);
    if (blamed && blamed->role == ROLE_ENTERS &&
        has_listed_token(span_of(error->message), "directory") &&
        job_of(arena, run->checkout, blamed, &job)) {
        mistake->entry = job_entry(arena, &job);
    }
    if (!job_of(arena, run->checkout, culprit, &job) || job_cleans_up(&job)) {
        return false;
    }
    bool is_short =
        strlen(run->command) <= LONGEST_LINE && !strchr(run->command, '\n') && !job.text_hash;
    mistake->key = remedy_key(arena, error);
    mistake->error = error_line(plan, error->message);
    mistake->file = incident->error.file ? incident->error.file : "";
    mistake->category = error->pattern.id ? error->pattern.category : "";
    mistake->tool = cause->step->tool;
    mistake->command = job_text(arena, "", &job);
    mistake->directory = job.directory;
    mistake->line = is_short ? run->command : "";
    mistake->text_hash = hash_text(arena, job.text_hash);
    mistake->run = (int)plan->id;
    mistake->incident = (int)incident->id;
    mistake->is_misuse = error->is_misuse;
    mistake->fingerprint = error->fingerprint;
    mistake->is_missing = error_is_missing(error);
    mistake->is_about_pattern = error_is_about_pattern(error);
    mistake->is_of_test = error->test && error->stage == STAGE_TESTS;
    mistake->is_about_code = mistake->is_of_test || (error->file && !error->is_misuse &&
                                                     !mistake_is_of_surroundings(mistake));
    return true;
}
