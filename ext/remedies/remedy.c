#include "remedies/remedy.h"

#include "classify/fingerprint.h"
#include "incidents/notes.h"
#include "incidents/same_error.h"
#include "remedies/job.h"

enum { MOST_ERRORS_LOOKED_UP = 20, ROOM_FOR_FIX = 250, LONGEST_SHORT_PATH = 30 };

static bool is_pattern(struct span word) {
    return span_has(word, "*") || span_has(word, "?") || span_has(word, "[");
}

bool error_is_about_pattern(const struct diagnostic *error) {
    const char *last_word = strrchr(error->message, ' ');
    return error->is_misuse && last_word && last_word[-(last_word > error->message)] == ':' &&
           is_pattern(span_of(last_word));
}

bool error_is_missing(const struct diagnostic *error) {
    struct span message = span_of(error->message);
    bool says_so = has_listed_token(message, "missing locate installed") ||
                   span_has(message, "not found") || span_has(message, "annot find");
    /* At a line of code, it is more often a name or an argument that is missing. */
    bool is_outside =
        !error->line || has_listed_token(message, "module package executable command");
    return (says_so && is_outside) || span_has(message, "o such file") ||
           (error->pattern.id &&
            list_has("import dependency", ' ', span_of(error->pattern.category)));
}

/* Leaves out what is particular to one occasion: escaped characters, the end of a range, plurals,
 * both sides of "a -> b", and paths. The first path stays when it is what was wrong or missing. */
static void add_gist(struct buffer *out, const struct diagnostic *error) {
    bool keeps_path = error->is_misuse || error_is_missing(error);
    for (struct span rest = span_of(error->message); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        bool is_path = span_has(word, "/");
        if (span_starts(rest, "-> ")) {
            span_take(&rest, "-> ");
            span_take_until(&rest, ' ');
        } else if (!rest.size && error_is_about_pattern(error)) {
            break;
        } else if (word.size && (!is_path || keeps_path) && !span_starts(word, "'\\")) {
            struct span number = word;
            int value = 0;
            if (span_take_int(&number, &value) &&
                (span_starts(number, "-") || span_is(number, ":"))) {
                word.size -= number.size;
            }
            word.size -= span_ends(word, "s") && !keeps_path;
            buffer_printf(out, "%.*s ", SPAN_FORMAT(word));
            keeps_path &= !is_path;
        }
    }
}

const char *remedy_key(struct arena *arena, const struct diagnostic *error) {
    struct error_facts facts = {error->evaluator, error->message, error->code, error->test};
    if (error->test && error_is_assertion(&facts)) {
        return error->fingerprint;
    }
    struct buffer gist = {0};
    add_gist(&gist, error);
    facts.message = arena_take(arena, &gist).data;
    char *key = arena_alloc(arena, FINGERPRINT_SIZE);
    if (!key || !facts.message) {
        return "";
    }
    fingerprint_of(&facts, key);
    return key;
}

const char *remedy_project(const struct session *session) {
    return session->is_at_home ? NULL : session->project;
}

struct remedy remedy_of(struct lookup *lookup, sqlite3_stmt *row) {
    return (struct remedy){lookup_text(lookup, row, 0), lookup_text(lookup, row, 1),
                           lookup_text(lookup, row, 2), lookup_text(lookup, row, 3),
                           sqlite3_column_int(row, 4),  sqlite3_column_int(row, 5),
                           lookup_text(lookup, row, 6)};
}

/* Removing a path helped once. It will again only if the error is about that path. */
static bool removes_another_path(const struct remedy *remedy,
                                 const struct diagnostic *const *errors, size_t count) {
    struct span fix = span_of(remedy->fix);
    struct span step = span_head(fix, span_find(fix, " && "));
    if (remedy->times_worked > 1 || !span_starts(step, "rm ")) {
        return false;
    }
    struct span path = step;
    while (step.size) {
        path = span_take_until(&step, ' ');
    }
    char text[ROOM_FOR_FIX];
    sqlite3_snprintf(sizeof text, text, "%.*s", SPAN_FORMAT(path));
    bool is_named = !span_has(span_head(path, path.size - 1), "/") ||
                    has_listed_token(path, "cache dist build target out");
    for (size_t i = 0; i < count; i++) {
        is_named |=
            span_has(span_of(errors[i]->message), text) || span_has(span_of(errors[i]->file), text);
    }
    return !is_named;
}

size_t remedies_find(struct lookup *lookup, const struct diagnostic *const *errors, size_t count,
                     const char *tried, struct remedy found[MOST_REMEDIES_SHOWN]) {
    static const char sql[] =
        "SELECT " REMEDY_COLUMNS
        " FROM remedy_log r WHERE fingerprint = ?1 AND fix IS NOT ?3 AND " REMEDY_MAY_SPEAK(
            "?2") " ORDER BY times_worked - times_failed DESC, last_seen DESC LIMIT 4";
    size_t total = 0;
    for (size_t i = 0; i < count && i < MOST_ERRORS_LOOKED_UP && total < MOST_REMEDIES_SHOWN; i++) {
        if (!error_states_cause(errors[i])) {
            continue;
        }
        sqlite3_stmt *row = LOOKUP(lookup, sql, remedy_key(lookup->search.arena, errors[i]),
                                   remedy_project(lookup->search.session), tried);
        while (lookup_next(lookup, row)) {
            struct remedy remedy = remedy_of(lookup, row);
            if (removes_another_path(&remedy, errors, count)) {
                continue;
            }
            /* A second one must be different, and not far behind the first. */
            if (!total || (total < MOST_REMEDIES_SHOWN && strcmp(remedy.fix, found->fix) != 0 &&
                           3 * remedy.times_worked > found->times_worked)) {
                found[total++] = remedy;
            }
        }
    }
    return lookup_result(lookup) == SQLITE_OK ? total : 0;
}

void remedy_add_error(struct buffer *out, const struct remedy *remedy, size_t room) {
    struct buffer text = {0};
    /* The first path may be what the error is about, unless it is a branch in "a -> b". */
    bool keeps_path = !span_has(span_of(remedy->error), " -> ");
    for (struct span rest = span_of(remedy->error); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        bool is_left_out =
            strlen(remedy->error) > room && word.size > LONGEST_SHORT_PATH && span_has(word, "/");
        buffer_add(&text, is_left_out && !keeps_path ? span_of(ELIDED) : word);
        buffer_add_char(&text, ' ');
        keeps_path &= !span_has(word, "/");
    }
    note_add_quotation(out, '"', buffer_text(&text), room);
    out->failed |= text.failed;
    buffer_free(&text);
}

void remedy_add_fix(struct buffer *out, const struct remedy *remedy) {
    struct span fix = span_of(remedy->fix);
    struct span steps = span_head(fix, fix.size - strlen(remedy->command));
    if (span_ends(fix, remedy->command) && span_ends(steps, " && ") && !span_starts(steps, "cd ")) {
        struct buffer text = {0};
        buffer_add(&text, span_head(steps, steps.size - strlen(" && ")));
        buffer_add_text(out, "it passed after ");
        note_add_quotation(out, '`', buffer_text(&text), ROOM_FOR_FIX);
        out->failed |= text.failed;
        buffer_free(&text);
    } else {
        note_add_quotation(out, '`', remedy->fix, ROOM_FOR_FIX);
        buffer_add_text(out, " passed");
    }
}
