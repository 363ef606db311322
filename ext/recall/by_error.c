#include "recall/by_error.h"

#include "base/utf8.h"
#include "lessons/quotes.h"
#include "recall/personal.h"
#include "recall/relevance.h"
#include "text/similarity.h"

#include <stdlib.h>

enum { COMPARED_SIZE = 256, MOST_PATTERN_SEARCHES = 10, MOST_QUOTE_SEARCHES = 5 };

enum { MOST_OLD_SEARCHES = 2, FEWEST_WORDS = 3 };

#define IS_OLD_ENOUGH " (?2 IS NULL OR julianday(r.created_at) <= julianday(?2))"
#define LINKS_WHERE                                                                                \
    "SELECT r.seq, e.message FROM lesson_errors e CROSS JOIN reflections r ON r.id = e.lesson_id"  \
    " WHERE" IS_OLD_ENOUGH " AND "

struct finder {
    const struct search *search;
    const struct candidate_filter *filter;
    const char *before;
    struct known_lessons *known;
};

static bool is_known(const struct finder *finder, int64_t seq) {
    for (size_t i = 0; i < finder->known->count; i++) {
        const struct candidate *lesson = finder->known->items[i].lesson;
        if (lesson->seq == seq && lesson->source == finder->search) {
            return true;
        }
    }
    return false;
}

static enum quoting quoting_of(const struct finder *finder, const struct known_lesson *match) {
    struct arena scratch = {0};
    struct phrase error = phrase_of_error(&scratch, match->error->message);
    enum quoting best = QUOTES_NOTHING;
    for (size_t i = 0; i < FIELD_TAGS; i++) {
        enum quoting quoting =
            phrase_quoting(phrase_of_text(&scratch, match->lesson->fields[i]), error);
        best = quoting > best ? quoting : best;
    }
    finder->search->arena->failed = finder->search->arena->failed || scratch.failed;
    arena_free(&scratch);
    return best;
}

/* Keeps the lesson if it is live, passes the filter, and quotes the error as it should. */
static int consider(const struct finder *finder, struct known_lesson match, struct span seq,
                    bool must_quote) {
    const struct search *search = finder->search;
    int code = is_known(finder, text_number(seq))
                   ? SQLITE_OK
                   : candidate_read(search, finder->filter, NULL, text_number(seq), &match.lesson);
    if (code != SQLITE_OK || !match.lesson ||
        (must_quote && quoting_of(finder, &match) != QUOTES_ERROR) ||
        (!match.is_same_error && quoting_of(finder, &match) == QUOTES_ANOTHER)) {
        return code;
    }
    struct known_lessons *known = finder->known;
    struct known_lesson *items =
        arena_extend(search->arena, known->items, known->count, sizeof match);
    if (!items) {
        return error_no_memory(search->error);
    }
    match.score *= confidence_factor(match.lesson->confidence);
    items[known->count++] = match;
    known->items = items;
    return SQLITE_OK;
}

static int find_by_fingerprint(const struct finder *finder, struct known_lesson match) {
    static const char sql[] = LINKS_WHERE "e.fingerprint = ?1 ORDER BY e.id DESC LIMIT 50";
    struct text_rows rows;
    int code = search_rows(finder->search, sql, &rows, match.error->fingerprint, finder->before);
    match.is_same_error = true;
    match.score = 1;
    for (size_t i = 0; i < rows.count && code == SQLITE_OK; i++) {
        code = consider(finder, match, rows.cells[2 * i], false);
    }
    return code;
}

/* Lessons whose text quotes the error, and those whose error cue is a part of its message. The
 * + keeps FTS5 from reading its index backwards, which is slower. */
static int find_by_quote(const struct finder *finder, struct known_lesson match) {
    static const char sql[] =
        "SELECT r.seq, found.part FROM (SELECT * FROM (SELECT rowid AS seq, NULL AS part"
        "  FROM reflections_fts WHERE reflections_fts MATCH ?1"
        "  ORDER BY +rowid DESC LIMIT 50)"
        " UNION ALL SELECT seq, message FROM lesson_cues c CROSS JOIN lesson_errors e"
        "  ON fingerprint = value CROSS JOIN reflections o ON o.id = e.lesson_id"
        "  WHERE kind = 'error' AND is_set AND instr(lower(?3), lower(message))) found"
        " CROSS JOIN reflections r USING (seq) WHERE" IS_OLD_ENOUGH " AND NOT EXISTS (SELECT 1"
        " FROM lesson_cues WHERE lesson_id = r.id AND kind = 'error' AND value = ?4 AND NOT "
        "is_set)";
    const struct search *search = finder->search;
    const char *message = match.error->message;
    struct buffer query = {0};
    buffer_add_text(&query, "\"\""); /* matches nothing, and keeps the query valid */
    phrase_add_query(&query, phrase_of_error(search->arena, message));
    struct text_rows rows;
    int code = search_rows(search, sql, &rows, arena_take(search->arena, &query).data,
                           finder->before, message, match.error->fingerprint);
    match.is_same_error = match.is_quoted = true;
    match.score = 0.95;
    for (size_t i = 0; i < rows.count && code == SQLITE_OK; i++) {
        struct span part = rows.cells[2 * i + 1];
        if (!part.data || phrase_holds(phrase_of_text(search->arena, span_of(message)),
                                       phrase_of_text(search->arena, part))) {
            code = consider(finder, match, rows.cells[2 * i], !part.data);
        }
    }
    return code;
}

static int find_by_pattern(const struct finder *finder, struct known_lesson match) {
    static const char sql[] = LINKS_WHERE "e.pattern_id = ?1 ORDER BY e.id DESC LIMIT 200";
    const struct signal_error *error = match.error;
    /* Under a broad pattern, only the same words from an unnamed test can be the same mistake. */
    double needed = error->pattern.is_broad ? 1 : 0.6;
    struct text_rows rows;
    int code = search_rows(finder->search, sql, &rows, error->pattern.id, finder->before);
    for (size_t i = 0; i < rows.count && code == SQLITE_OK; i++) {
        double similarity = 0;
        code = text_similarity(utf8_prefix(span_of(error->message), COMPARED_SIZE),
                               utf8_prefix(rows.cells[2 * i + 1], COMPARED_SIZE), &similarity,
                               finder->search->error);
        match.score = 0.9 * similarity;
        if (code == SQLITE_OK && similarity >= needed) {
            code = consider(finder, match, rows.cells[2 * i], false);
        }
    }
    return code;
}

/* Format 1 read most tools' logs with no format, and kept a stretch of the log as the message, so
 * its fingerprints are not today's. Such links are a store's oldest, and have the error inside. */
static int find_in_old_links(const struct finder *finder, struct known_lesson match) {
    static const char sql[] =
        "SELECT r.seq, e.message FROM (SELECT * FROM lesson_errors ORDER BY id LIMIT 500) e"
        " CROSS JOIN reflections r ON r.id = e.lesson_id WHERE instr(e.message, ?1) "
        "AND" IS_OLD_ENOUGH;
    struct arena *arena = finder->search->arena;
    const struct diagnostic *error = match.error;
    struct span message = span_of(error->message);
    struct span line = span_trim(span_take_until(&message, '\n'));
    struct phrase words = phrase_of_text(arena, line);
    if (words.count < FEWEST_WORDS || error->is_vague || (error->test && span_ends(line, ":"))) {
        return SQLITE_OK;
    }
    const char *wanted = arena_copy(arena, line);
    struct text_rows rows;
    int code = search_rows(finder->search, sql, &rows, wanted, finder->before);
    match.score = 0.9;
    for (size_t i = 0; i < rows.count && code == SQLITE_OK; i++) {
        struct span old = rows.cells[2 * i + 1];
        size_t at = span_find(old, wanted);
        /* The same message under another fingerprint is another test's, or another rule's. */
        if (!span_same(old, span_of(error->message)) && at != SPAN_NOT_FOUND &&
            phrase_holds(phrase_of_text(arena, span_from(old, at)), words)) {
            code = consider(finder, match, rows.cells[2 * i], false);
        }
    }
    return code;
}

/* The costlier searches are made for the first few errors, and only while there is room. */
static int search_store(const struct finder *finder, const struct signals *signals, size_t limit) {
    static const struct {
        int (*find)(const struct finder *, struct known_lesson);
        size_t most_errors;
    } searches[] = {{find_by_fingerprint, MOST_CAUSES},
                    {find_by_quote, MOST_QUOTE_SEARCHES},
                    {find_by_pattern, MOST_PATTERN_SEARCHES},
                    {find_in_old_links, MOST_OLD_SEARCHES}};
    int code = SQLITE_OK;
    for (size_t step = 0; step < COUNT_OF(searches); step++) {
        size_t left = step == 0 || finder->known->count < limit ? searches[step].most_errors : 0;
        for (size_t i = 0; i < signals->cause_count && left > 0 && code == SQLITE_OK; i++) {
            const struct signal_error *error = signals->causes[i];
            /* Any test's failed assertion reads like any other's. */
            bool is_telling = !(error->pattern.id && error->pattern.is_broad && error->test);
            if (step == 0 ||
                (is_telling && (error->pattern.id || searches[step].find != find_by_pattern))) {
                left--;
                code = searches[step].find(
                    finder, (struct known_lesson){.error = error, .error_position = i});
            }
        }
    }
    return code;
}

static int compare_known(const void *left, const void *right) {
    const struct known_lesson *a = left;
    const struct known_lesson *b = right;
    if (a->is_same_error != b->is_same_error) {
        return a->is_same_error ? -1 : 1;
    }
    if (a->lesson->is_foreign != b->lesson->is_foreign) {
        return a->lesson->is_foreign ? 1 : -1;
    }
    if (a->score != b->score) {
        return a->score < b->score ? 1 : -1;
    }
    if (a->error_position != b->error_position) {
        return a->error_position < b->error_position ? -1 : 1;
    }
    return a->lesson->seq < b->lesson->seq ? 1 : -1;
}

const char *known_lesson_reason(const struct known_lesson *match) {
    if (match->is_quoted) {
        return "quote";
    }
    return match->is_same_error ? "error" : "pattern";
}

int recall_by_error(const struct search *search, const struct signals *signals,
                    const struct candidate_filter *filter, const char *before, size_t limit,
                    struct known_lessons *known) {
    *known = (struct known_lessons){0};
    int code = SQLITE_OK;
    for (; search && signals->cause_count && code == SQLITE_OK;
         search = search_next_store(search)) {
        code = search_store(&(struct finder){search, filter, before, known}, signals, limit);
    }
    if (known->count) {
        qsort(known->items, known->count, sizeof *known->items, compare_known);
    }
    known->count = known->count < limit ? known->count : limit;
    for (size_t i = 0; i < known->count && code == SQLITE_OK; i++) {
        code = candidate_check_paths(known->items[i].lesson);
    }
    return code;
}
