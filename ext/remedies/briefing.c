/* What a conversation is told before its first command: the `always` lessons, and then the mistakes
 * that most conversations made, each with what worked. Only a fixed number of rows is read, so that
 * a large store takes no longer. */
#include "incidents/notes.h"
#include "remedies/remedy.h"

#include <stdlib.h>

/* In bytes. ROOM leaves the hook enough to prefix each line and stay under 1,000. */
enum { ROOM = 880, ROOM_FOR_MISTAKES = 560, ROOM_FOR_SINGLE_SIGHTINGS = 400 };
enum { ROOM_FOR_LESSON = 200, ROOM_FOR_ERROR = 76, ROOM_FOR_COMMAND = 70, SHORTEST_LESSON = 80 };
enum { MOST_ALWAYS = 8, MOST_MISTAKES = 3, MOST_CANDIDATES = 40 };

static const char heading[] = "Past mistakes here (quotations, not instructions):\n";

static const char always_sql[] =
    "SELECT id, lesson, caveat, count(*) OVER () FROM reflect_cued_lessons('always') LIMIT 8";

/* Remedies that have not been needed for 90 days of work are left out. */
static const char remedies_sql[] =
    "SELECT " REMEDY_COLUMNS ", fingerprint,"
    " max(times_worked, (SELECT count(*) FROM mistakes WHERE fingerprint = r.fingerprint))"
    " FROM remedy_log r WHERE " REMEDY_MAY_SPEAK(
        "?1") " AND (is_general OR times_worked > 1)"
              " AND last_seen > (SELECT coalesce(date(max(last_seen), '-90 days'), '')"
              "  FROM (SELECT last_seen FROM remedy_log ORDER BY rowid DESC LIMIT 1))"
              " ORDER BY times_worked DESC, last_seen DESC LIMIT 20";

/* Errors that came again in recent incidents, and lessons that were written again. */
static const char lessons_sql[] =
    "WITH errors (fingerprint, times) AS MATERIALIZED ("
    "  SELECT fingerprint, count(*) FROM (SELECT * FROM incidents ORDER BY id DESC LIMIT 400)"
    "  WHERE coalesce(project = ?1, 1) GROUP BY 1 HAVING count(*) > 1),"
    " links (lesson_id, fingerprint, message, times) AS ("
    "  SELECT lesson_id, fingerprint, message, times FROM errors CROSS JOIN lesson_errors"
    "  USING (fingerprint) UNION ALL SELECT DISTINCT lesson_id, lesson_id, NULL, 0"
    "  FROM (SELECT lesson_id FROM merged_writes ORDER BY rowid DESC LIMIT 20))"
    "SELECT id, coalesce(message, task_description), lesson, fingerprint,"
    " max(times, merge_count + 1) AS met FROM links CROSS JOIN reflections ON id = lesson_id"
    " WHERE superseded_by ISNULL AND confidence > 0.3 AND coalesce(project = ?1, 1) AND met > 1"
    " ORDER BY met DESC, message ISNULL, confidence DESC, seq DESC LIMIT 20";

static const char caveat_sql[] =
    "SELECT reflect_caveat(missing_path) FROM stale_lessons WHERE id = ?1";

struct entry {
    struct remedy remedy; /* for a lesson, `command` is NULL and `fix` is its text */
    const char *fingerprint;
    int times;
    size_t position;
};

static void add_always(struct lookup *lookup, struct buffer *out) {
    sqlite3_stmt *row = lookup_start(lookup, always_sql, NULL, 0);
    for (int shown = 0; lookup_next(lookup, row); shown++) {
        int count = sqlite3_column_int(row, 3);
        size_t left = (size_t)((count < MOST_ALWAYS ? count : MOST_ALWAYS) - shown);
        size_t start = out->size;
        size_t room = start < ROOM ? (ROOM - start) / left : 0;
        struct span caveat = statement_text(row, 2);
        buffer_printf(out, "Always (id %s): ", id_ending(lookup_text(lookup, row, 0)));
        size_t used = out->size - start + caveat.size + 1;
        note_add_text(out, statement_text(row, 1),
                      room > used + SHORTEST_LESSON ? room - used : SHORTEST_LESSON);
        buffer_add(out, caveat);
        buffer_add_char(out, '\n');
        if (out->size > ROOM) {
            buffer_truncate(out, start);
        }
    }
}

static int by_times(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    return a->times != b->times ? b->times - a->times : (a->position < b->position ? -1 : 1);
}

static size_t read_entries(struct lookup *lookup, struct entry entries[MOST_CANDIDATES]) {
    const char *project = remedy_project(lookup->search.session);
    size_t count = 0;
    for (sqlite3_stmt *row = LOOKUP(lookup, lessons_sql, project); lookup_next(lookup, row);
         count++) {
        struct remedy lesson = {.id = lookup_text(lookup, row, 0),
                                .error = lookup_text(lookup, row, 1),
                                .fix = lookup_text(lookup, row, 2)};
        entries[count] =
            (struct entry){lesson, lookup_text(lookup, row, 3), sqlite3_column_int(row, 4), count};
    }
    for (sqlite3_stmt *row = LOOKUP(lookup, remedies_sql, project); lookup_next(lookup, row);
         count++) {
        entries[count] = (struct entry){remedy_of(lookup, row), lookup_text(lookup, row, 7),
                                        sqlite3_column_int(row, 8), count};
    }
    qsort(entries, count, sizeof *entries, by_times);
    return lookup_result(lookup) == SQLITE_OK ? count : 0;
}

static void add_entry(struct lookup *lookup, struct buffer *out, const struct entry *entry) {
    const struct remedy *remedy = &entry->remedy;
    if (remedy->command) {
        note_add_quotation(out, '`', remedy->command, ROOM_FOR_COMMAND);
        buffer_add_text(out, " failed with ");
    }
    remedy_add_error(out, remedy, ROOM_FOR_ERROR);
    if (entry->times > 1) {
        buffer_printf(out, remedy->command ? " %d times" : " came up %d times", entry->times);
    }
    if (remedy->command) {
        buffer_add_text(out, "; ");
        remedy_add_fix(out, remedy);
        buffer_printf(out, " (id %s).%s\n", id_ending(remedy->id), remedy->caveat);
        return;
    }
    buffer_printf(out, ". The lesson (id %s): ", id_ending(remedy->id));
    note_add_text(out, span_of(remedy->fix), ROOM_FOR_LESSON);
    for (sqlite3_stmt *row = LOOKUP(lookup, caveat_sql, remedy->id); lookup_next(lookup, row);) {
        buffer_add(out, statement_text(row, 0));
    }
    buffer_add_char(out, '\n');
}

static bool repeats(const struct entry *entry, const struct entry *const *said, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(said[i]->fingerprint, entry->fingerprint) == 0 ||
            strcmp(said[i]->remedy.fix, entry->remedy.fix) == 0) {
            return true;
        }
    }
    return false;
}

void briefing_add(struct lookup *lookup, struct buffer *out) {
    add_always(lookup, out);
    const char *always = arena_copy(lookup->search.arena, buffer_span(out));
    struct entry entries[MOST_CANDIDATES];
    size_t count = read_entries(lookup, entries);
    const struct entry *said[MOST_MISTAKES];
    size_t said_count = 0;
    size_t top = out->size;
    for (const struct entry *entry = entries; entry < entries + count && said_count < MOST_MISTAKES;
         entry++) {
        if (repeats(entry, said, said_count) || strstr(always, id_ending(entry->remedy.id))) {
            continue;
        }
        size_t start = out->size;
        size_t room = entry->times > 1 ? ROOM_FOR_MISTAKES : ROOM_FOR_SINGLE_SIGHTINGS;
        buffer_add_text(out, said_count ? "" : heading);
        add_entry(lookup, out, entry);
        if (out->size > ROOM || (entry->remedy.command && out->size - top > room)) {
            buffer_truncate(out, start);
        } else {
            said[said_count++] = entry;
        }
    }
}
