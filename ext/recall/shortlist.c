#include "recall/shortlist.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 250,     /* read from a list before judging its length */
    SMALL_STORE = 2000,    /* in which every list is read */
    COMMON_ROWS = 1000,    /* otherwise a word is common in more lessons than this... */
    COMMON_FRACTION = 12,  /* ...and in more than this fraction of the store */
    RARITY_PRIOR = 20,     /* lessons imagined beside the real ones, for tiny stores */
    EVERYDAY_PRIOR = 10,   /* how many of those hold an everyday word */
    COMMON_WORDS_READ = 2, /* when rare words find too little */
};
static const float repeat_damping = 0.6F;
static const float tags_only[FIELD_COUNT] = {[FIELD_TAGS] = 1, [FIELD_TERMS] = 1};

/* Rows in rising order of seq. */
struct row_list {
    struct scored_row *rows;
    size_t count;
    size_t capacity;
};

struct reader {
    struct query *query;
    const struct shortlist_request *request;
    double first_seq;
    double last_seq;
    sqlite3_int64 lesson_count;
    struct row_list totals;

    /* The list being read. */
    struct row_list list;
    const float *field_weights;
    double longest;
    double estimate; /* of its length, when that is over `longest`; else 0 */
};

static bool reserve(struct row_list *list, size_t count) {
    if (count > list->capacity) {
        size_t capacity = count + count / 2 + SAMPLE_ROWS;
        struct scored_row *rows = sqlite3_realloc64(list->rows, capacity * sizeof *rows);
        if (!rows) {
            return false;
        }
        list->rows = rows;
        list->capacity = capacity;
    }
    return true;
}

static int read_row(const Fts5ExtensionApi *api, Fts5Context *row, void *context) {
    struct reader *reader = context;
    struct row_list *list = &reader->list;
    Fts5PhraseIter places;
    int field = -1;
    int offset = 0;
    float count = 0;
    int code = api->xPhraseFirst(row, 0, &places, &field, &offset);
    for (; code == SQLITE_OK && field >= 0 && field < FIELD_COUNT;
         api->xPhraseNext(row, &places, &field, &offset)) {
        count += reader->field_weights[field];
    }
    if (code != SQLITE_OK || !reserve(list, list->count + 1)) {
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    }
    int64_t seq = api->xRowid(row);
    list->rows[list->count++] = (struct scored_row){seq, count / (count + repeat_damping)};

    if (list->count % SAMPLE_ROWS == 0) {
        double share_read =
            ((double)seq - reader->first_seq + 1) / (reader->last_seq - reader->first_seq + 1);
        double estimate = fmin((double)list->count / share_read, (double)reader->lesson_count);
        if (estimate > reader->longest) {
            reader->estimate = estimate;
            return SQLITE_DONE;
        }
    }
    return SQLITE_OK;
}

static int read_list(const Fts5ExtensionApi *api, Fts5Context *fts, struct reader *reader,
                     size_t phrase, double longest) {
    reader->list.count = 0;
    reader->longest = longest;
    reader->estimate = 0;
    return api->xQueryPhrase(fts, (int)phrase, reader, read_row);
}

/* Merges from the end, so that it needs no second array. */
static bool add_list(struct row_list *totals, const struct row_list *list, float weight) {
    if (!list->count) {
        return true;
    }
    size_t end = totals->count + list->count;
    if (!reserve(totals, end)) {
        return false;
    }
    size_t unmoved = totals->count;
    size_t start = end;
    for (size_t i = list->count; i-- > 0;) {
        struct scored_row row = {list->rows[i].seq, list->rows[i].score * weight};
        while (unmoved > 0 && totals->rows[unmoved - 1].seq > row.seq) {
            totals->rows[--start] = totals->rows[--unmoved];
        }
        if (unmoved > 0 && totals->rows[unmoved - 1].seq == row.seq) {
            row.score += totals->rows[--unmoved].score;
        }
        totals->rows[--start] = row;
    }
    memmove(totals->rows + unmoved, totals->rows + start, (end - start) * sizeof *totals->rows);
    totals->count = unmoved + end - start;
    return true;
}

static void keep_only(struct row_list *totals, const struct row_list *list) {
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < totals->count; i++) {
        while (at < list->count && list->rows[at].seq < totals->rows[i].seq) {
            at++;
        }
        if (at < list->count && list->rows[at].seq == totals->rows[i].seq &&
            list->rows[at].score > 0) {
            totals->rows[kept++] = totals->rows[i];
        }
    }
    totals->count = kept;
}

/* Weighs a term, and adds its rows to the totals unless there are more than `longest`. */
static int read_term(const Fts5ExtensionApi *api, Fts5Context *fts, struct reader *reader,
                     size_t index, double longest) {
    int code = read_list(api, fts, reader, index, longest);
    double length = reader->estimate > 0 ? reader->estimate : (double)reader->list.count;
    double imagined = reader->query->terms[index].is_everyday ? EVERYDAY_PRIOR : 1;
    double weight = log(((double)reader->lesson_count + RARITY_PRIOR) / (length + imagined));
    reader->query->terms[index].weight = weight;
    if (code == SQLITE_OK && reader->estimate == 0 &&
        !add_list(&reader->totals, &reader->list, (float)weight)) {
        return SQLITE_NOMEM;
    }
    return code;
}

/* The heaviest of the marked terms, or the query's count when none is marked. */
static size_t rarest(const struct query *query, const bool *is_marked) {
    size_t best = query->count;
    for (size_t i = 0; i < query->count; i++) {
        if (is_marked[i] &&
            (best == query->count || query->terms[i].weight > query->terms[best].weight)) {
            best = i;
        }
    }
    return best;
}

static int read_lists(const Fts5ExtensionApi *api, Fts5Context *fts, struct reader *reader) {
    const struct shortlist_request *request = reader->request;
    size_t term_count = reader->query->count;
    int code = api->xRowCount(fts, &reader->lesson_count);
    double common = request->reads_common_words || reader->lesson_count <= SMALL_STORE
                        ? INFINITY
                        : fmax(COMMON_ROWS, (double)reader->lesson_count / COMMON_FRACTION);

    bool is_unread[MOST_TERMS] = {0};
    reader->field_weights = request->field_weights;
    for (size_t i = 0; i < term_count && code == SQLITE_OK; i++) {
        code = read_term(api, fts, reader, i, common);
        is_unread[i] = reader->estimate > 0;
    }
    int extra = reader->totals.count < request->wanted ? COMMON_WORDS_READ : 0;
    for (size_t i = rarest(reader->query, is_unread);
         extra-- > 0 && i < term_count && code == SQLITE_OK; i = rarest(reader->query, is_unread)) {
        code = read_term(api, fts, reader, i, INFINITY);
        is_unread[i] = false;
    }

    reader->field_weights = tags_only;
    for (size_t i = term_count; i < (size_t)api->xPhraseCount(fts) && code == SQLITE_OK; i++) {
        code = read_list(api, fts, reader, i, INFINITY);
        keep_only(&reader->totals, &reader->list);
    }
    return code;
}

/* An FTS5 auxiliary function: the only way to reach the lists. It runs for the first row alone. */
static void read_index(const Fts5ExtensionApi *api, Fts5Context *fts, sqlite3_context *context,
                       int count, sqlite3_value **values) {
    struct reader *reader = count == 3 ? sqlite3_value_pointer(values[0], "reflect_reader") : NULL;
    if (reader) {
        reader->first_seq = sqlite3_value_double(values[1]);
        reader->last_seq = sqlite3_value_double(values[2]);
        int code = read_lists(api, fts, reader);
        if (code != SQLITE_OK) {
            sqlite3_result_error_code(context, code);
        }
    }
}

int shortlist_register(fts5_api *api, struct error *error) {
    int code = api->xCreateFunction(api, "reflect_read_index", NULL, read_index, NULL);
    return code == SQLITE_OK ? code : error_set(error, code, "%s", sqlite3_errstr(code));
}

/* Words hold only letters and digits, so quotes around them are enough. */
static void add_phrases(struct buffer *match, const struct query *query) {
    for (size_t i = 0; query && i < query->count; i++) {
        buffer_add_text(match, match->size ? " OR \"" : "\"");
        buffer_add_text(match, query->terms[i].word);
        buffer_add_char(match, '"');
    }
}

static bool is_better(struct scored_row a, struct scored_row b) {
    return a.score > b.score || (a.score == b.score && a.seq > b.seq);
}

static void sift_down(struct shortlist *shortlist, size_t at) {
    struct scored_row *rows = shortlist->rows;
    struct scored_row moving = rows[at];
    for (size_t child = 2 * at + 1; child < shortlist->count; at = child, child = 2 * at + 1) {
        child += child + 1 < shortlist->count && is_better(rows[child + 1], rows[child]);
        if (!is_better(rows[child], moving)) {
            break;
        }
        rows[at] = rows[child];
    }
    rows[at] = moving;
}

void shortlist_order(struct shortlist *shortlist) {
    for (size_t at = shortlist->count / 2; at-- > 0;) {
        sift_down(shortlist, at);
    }
}

int shortlist_make(const struct search *search, struct query *query,
                   const struct shortlist_request *request, struct shortlist *shortlist) {
    static const char sql[] =
        "SELECT reflect_read_index(reflections_fts, ?2, (SELECT min(seq) FROM reflections),"
        " (SELECT max(seq) FROM reflections))"
        " FROM reflections_fts WHERE reflections_fts MATCH ?1 LIMIT 1";
    *shortlist = (struct shortlist){0};
    sqlite3_stmt *statement = NULL;
    int code = statements_get(search->statements, sql, &statement, search->error);
    if (code != SQLITE_OK || !query->count) {
        return code;
    }
    struct buffer match = {0};
    add_phrases(&match, query);
    add_phrases(&match, request->tag_words);
    struct reader reader = {.query = query, .request = request};
    sqlite3_bind_text(statement, 1, match.data, (int)match.size, SQLITE_STATIC);
    sqlite3_bind_pointer(statement, 2, &reader, "reflect_reader", NULL);
    code = statement_finish(statement, match.failed ? SQLITE_NOMEM : sqlite3_step(statement),
                            search->error);
    buffer_free(&match);
    sqlite3_free(reader.list.rows);

    *shortlist = (struct shortlist){reader.totals.rows, reader.totals.count, reader.lesson_count};
    shortlist_order(shortlist);
    return code;
}

bool shortlist_take(struct shortlist *shortlist, struct scored_row *row) {
    if (!shortlist->count) {
        return false;
    }
    *row = shortlist->rows[0];
    shortlist->rows[0] = shortlist->rows[--shortlist->count];
    sift_down(shortlist, 0);
    return true;
}

void shortlist_free(struct shortlist *shortlist) {
    sqlite3_free(shortlist->rows);
    *shortlist = (struct shortlist){0};
}
