#include "recall/by_error.h"

#include "base/utf8.h"
#include "recall/relevance.h"
#include "text/similarity.h"

#include <stdlib.h>

enum { COMPARED_SIZE = 256, MOST_PATTERN_SEARCHES = 10 };

#define LINKS_WHERE                                                                                \
    "SELECT r.seq, e.message FROM lesson_errors e CROSS JOIN reflections r ON r.id = e.lesson_id"  \
    " WHERE (?2 IS NULL OR julianday(r.created_at) <= julianday(?2)) AND "
static const char same_error_sql[] = LINKS_WHERE "e.fingerprint = ?1 ORDER BY e.id DESC LIMIT 50";
static const char same_pattern_sql[] = LINKS_WHERE "e.pattern_id = ?1 ORDER BY e.id DESC LIMIT 200";

struct finder {
    const struct search *search;
    const struct candidate_filter *filter;
    const char *before;
    struct known_lessons *known;
};

static bool is_known(const struct known_lessons *known, int64_t seq) {
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].lesson->seq == seq) {
            return true;
        }
    }
    return false;
}

/* Under a broad pattern, only the same words from an unnamed test can be the same mistake. */
static double needed_similarity(const struct signal_error *error) {
    return error->pattern.is_broad ? 1 : 0.6;
}

static int consider(const struct finder *finder, struct known_lesson match, sqlite3_stmt *link) {
    const struct search *search = finder->search;
    int64_t seq = sqlite3_column_int64(link, 0);
    if (is_known(finder->known, seq)) {
        return SQLITE_OK;
    }
    double similarity = 1;
    if (!match.is_same_error) {
        int code = text_similarity(utf8_prefix(span_of(match.error->message), COMPARED_SIZE),
                                   utf8_prefix(statement_text(link, 1), COMPARED_SIZE), &similarity,
                                   search->error);
        if (code != SQLITE_OK || similarity < needed_similarity(match.error)) {
            return code;
        }
    }
    int code = candidate_read(search, finder->filter, NULL, seq, &match.lesson);
    if (code != SQLITE_OK || !match.lesson) {
        return code;
    }
    struct known_lessons *known = finder->known;
    struct known_lesson *items =
        arena_extend(search->arena, known->items, known->count, sizeof match);
    if (!items) {
        return error_no_memory(search->error);
    }
    match.score =
        (match.is_same_error ? 1 : 0.9 * similarity) * confidence_factor(match.lesson->confidence);
    items[known->count++] = match;
    known->items = items;
    return SQLITE_OK;
}

static int follow_links(const struct finder *finder, struct known_lesson match) {
    const struct search *search = finder->search;
    sqlite3_stmt *link = NULL;
    int code =
        statements_get(search->statements, match.is_same_error ? same_error_sql : same_pattern_sql,
                       &link, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    const char *key = match.is_same_error ? match.error->fingerprint : match.error->pattern.id;
    sqlite3_bind_text(link, 1, key, -1, SQLITE_STATIC);
    sqlite3_bind_text(link, 2, finder->before, -1, SQLITE_STATIC);
    while ((code = sqlite3_step(link)) == SQLITE_ROW) {
        code = consider(finder, match, link);
        if (code != SQLITE_OK) {
            sqlite3_reset(link);
            return code;
        }
    }
    return statement_finish(link, code, search->error);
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

int recall_by_error(const struct search *search, const struct signals *signals,
                    const struct candidate_filter *filter, const char *before, size_t limit,
                    struct known_lessons *known) {
    *known = (struct known_lessons){0};
    struct finder finder = {search, filter, before, known};
    int code = SQLITE_OK;
    for (size_t i = 0; i < signals->cause_count && code == SQLITE_OK; i++) {
        code = follow_links(&finder, (struct known_lesson){.error = signals->causes[i],
                                                           .is_same_error = true,
                                                           .error_position = i});
    }
    int searches = known->count < limit ? MOST_PATTERN_SEARCHES : 0;
    for (size_t i = 0; i < signals->cause_count && searches > 0 && code == SQLITE_OK; i++) {
        const struct signal_error *error = signals->causes[i];
        if (error->pattern.id && !(error->pattern.is_broad && error->test)) {
            searches--;
            code =
                follow_links(&finder, (struct known_lesson){.error = error, .error_position = i});
        }
    }
    if (known->count) {
        qsort(known->items, known->count, sizeof *known->items, compare_known);
    }
    known->count = known->count < limit ? known->count : limit;
    return code;
}
