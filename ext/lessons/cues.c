#include "lessons/cues.h"

#include "base/json.h"
#include "incidents/folders.h"
#include "lessons/guards.h"
#include "recall/personal.h"
#include "text/glob.h"

static int add_globs(struct buffer *json, struct arena *arena, struct span list,
                     const char *checkout, struct error *error) {
    (void)arena;
    do {
        struct span glob = span_trim(glob_take(&list));
        /* Agents write whole paths. The slash that is left stands for the root. */
        if (checkout && folder_holds(span_of(checkout), glob)) {
            glob = span_from(glob, strlen(checkout));
        }
        if (!glob.size || glob.size > LONGEST_GLOB) {
            return error_set(error, SQLITE_ERROR,
                             "files must be a glob of up to %d bytes, such as 'migrations/*.sql'",
                             LONGEST_GLOB);
        }
        json_add_comma(json);
        json_add_string(json, glob);
    } while (span_trim(list).size);
    return SQLITE_OK;
}

static int add_guard(struct buffer *json, struct arena *arena, struct span guard,
                     const char *checkout, struct error *error) {
    (void)checkout;
    struct buffer tidied = {0};
    int code = guard_add_tidied(&tidied, arena, guard, error);
    json_add_string(json, span_trim(arena_take(arena, &tidied)));
    return code;
}

static bool file_matches(struct arena *arena, struct span glob, struct span path) {
    (void)arena;
    return *path.data != '/' && glob_matches(glob, path.data);
}

static const struct cue_kind {
    const char *name;
    /* Both are NULL for a cue that has no value. */
    int (*add_values)(struct buffer *json, struct arena *, struct span value, const char *checkout,
                      struct error *);
    bool (*matches)(struct arena *, struct span value, struct span subject);
} kinds[] = {
    {"files", add_globs, file_matches},
    {"guard", add_guard, guard_matches},
    {"always", NULL, NULL},
};

static const struct cue_kind *kind_named(struct span name) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(name, kinds[i].name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

int cue_add_values(struct buffer *json, struct arena *arena, struct span kind_name,
                   struct span value, const char *checkout, struct error *error) {
    enum { LONGEST_VALUE = 4096 };
    const struct cue_kind *kind = kind_named(kind_name);
    if (!kind) {
        return error_set(error, SQLITE_ERROR, "kind must be error, files, guard or always");
    }
    if (value.size > LONGEST_VALUE) {
        return error_set(error, SQLITE_ERROR, "%s is longer than %d bytes", kind->name,
                         LONGEST_VALUE);
    }
    struct buffer clean = {0};
    int code = sanitize(value, &clean, error);
    value = span_trim(arena_take(arena, &clean));
    buffer_add_text(json, kind->add_values ? "[" : "[\"\"");
    if (code == SQLITE_OK && kind->add_values) {
        code = kind->add_values(json, arena, value, checkout, error);
    }
    buffer_add_char(json, ']');
    return code;
}

static int add_lesson(const struct search *search, int64_t seq, const char *cue,
                      struct cued_lessons *found) {
    const struct candidate *last = found->count ? found->items[found->count - 1].lesson : NULL;
    if (last && last->source == search && last->seq == seq) {
        return SQLITE_OK;
    }
    struct candidate *lesson = NULL;
    int code = candidate_read(search, &(struct candidate_filter){.is_project_only = true}, NULL,
                              seq, &lesson);
    if (code != SQLITE_OK || !lesson) {
        return code;
    }
    struct cued_lesson *items =
        arena_extend(search->arena, found->items, found->count, sizeof *items);
    if (!items) {
        return error_no_memory(search->error);
    }
    items[found->count++] = (struct cued_lesson){lesson, cue};
    found->items = items;
    return candidate_check_paths(lesson);
}

int cues_find(const struct search *search, struct span kind_name, struct span subject,
              struct cued_lessons *found) {
    static const char sql[] =
        "SELECT value, seq FROM lesson_cues CROSS JOIN reflections ON id = lesson_id"
        " WHERE kind = ?1 AND is_set AND superseded_by ISNULL ORDER BY confidence DESC, seq DESC";
    *found = (struct cued_lessons){0};
    const struct cue_kind *kind = kind_named(kind_name);
    if (!kind) {
        return error_set(search->error, SQLITE_ERROR, "kind must be files, guard or always");
    }
    if (kind->matches && !subject.size) {
        return SQLITE_OK;
    }
    if (kind->matches == file_matches) {
        subject =
            span_of(folder_follow(search->arena, search->session->checkout, "", subject.data));
    }
    int code = SQLITE_OK;
    for (; search && code == SQLITE_OK; search = search_next_store(search)) {
        struct text_rows rows;
        code = search_rows(search, sql, &rows, kind->name);
        for (size_t i = 0; i < rows.count && code == SQLITE_OK; i++) {
            const struct span *row = &rows.cells[2 * i];
            if (!kind->matches || kind->matches(search->arena, row[0], subject)) {
                code = add_lesson(search, text_number(row[1]), row[0].data, found);
            }
        }
    }
    return code;
}
