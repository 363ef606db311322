#include "remedies/remedy.h"

#include "incidents/notes.h"
#include "incidents/same_error.h"

enum { MOST_ERRORS_LOOKED_UP = 20, ROOM_FOR_FIX = 250 };

const char *remedy_key(struct arena *arena, const struct diagnostic *error) {
    const char *last_word = strrchr(error->message, ' ');
    if (!error->is_misuse || !last_word || !strpbrk(last_word, "*?[")) {
        return error->fingerprint;
    }
    struct span start = {error->message, (size_t)(last_word - error->message)};
    const char *message = arena_copy(arena, start);
    char *key = arena_alloc(arena, FINGERPRINT_SIZE);
    if (!key || !message) {
        return "";
    }
    fingerprint_of(&(struct error_facts){.message = message}, key);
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

size_t remedies_find(struct lookup *lookup, const struct diagnostic *const *errors, size_t count,
                     const char *tried, struct remedy found[MOST_REMEDIES_SHOWN]) {
    static const char sql[] =
        "SELECT " REMEDY_COLUMNS
        " FROM remedy_log r WHERE fingerprint = ?1 AND fix IS NOT ?3 AND " REMEDY_MAY_SPEAK(
            "?2") " ORDER BY times_worked - times_failed DESC, last_seen DESC LIMIT 2";
    size_t total = 0;
    for (size_t i = 0; i < count && i < MOST_ERRORS_LOOKED_UP && total < MOST_REMEDIES_SHOWN; i++) {
        if (!error_states_cause(errors[i])) {
            continue;
        }
        sqlite3_stmt *row = LOOKUP(lookup, sql, remedy_key(lookup->search.arena, errors[i]),
                                   remedy_project(lookup->search.session), tried);
        while (lookup_next(lookup, row)) {
            struct remedy remedy = remedy_of(lookup, row);
            /* A second one must be different, and not far behind the first. */
            if (!total || (total < MOST_REMEDIES_SHOWN && strcmp(remedy.fix, found->fix) != 0 &&
                           3 * remedy.times_worked > found->times_worked)) {
                found[total++] = remedy;
            }
        }
    }
    return lookup_result(lookup) == SQLITE_OK ? total : 0;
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
