#include "sharing/import.h"

#include "base/embedded.h"
#include "sharing/facts.h"
#include "sharing/lines.h"
#include "sharing/rules.h"

struct import {
    enum import_mode mode;
    struct statements statements;
    struct fact_context context;
    struct text_lines lines;
    struct buffer *result;
    int fact_count;
    int bad_line; /* the first, or 0 */
    struct error cause;
};

static int stage(struct import *import, struct json *fact, const char *origin) {
    static const char sql[] =
        "INSERT INTO temp.reflect_incoming VALUES (?1, coalesce(?2 ->> 'id', ''), ?2, ?3)";
    struct error *error = import->context.error;
    const char *kind = NULL;
    int code = fact_check(&import->context, &import->statements, fact, &kind);
    const char *id = json_text(json_member(fact, "id"));
    if (code == SQLITE_ERROR && id && *id && strcmp(origin, "rule") != 0) {
        struct error cause = *error;
        return error_set(error, code, "lesson %.100s: %s", id, cause.message);
    }
    import->fact_count += code == SQLITE_OK;
    if (code != SQLITE_OK || import->mode == IMPORT_CHECK_ONLY) {
        return code;
    }
    struct span line;
    sqlite3_stmt *insert = NULL;
    code = fact_spell(&import->context, fact, &line);
    code = code == SQLITE_OK ? statements_get(&import->statements, sql, &insert, error) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(insert, 1, kind, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, line.data, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, origin, -1, SQLITE_STATIC);
    return statement_finish(insert, sqlite3_step(insert), error);
}

/* Names what a line that cannot be JSON is instead. */
static int check_start(struct span line, struct error *error) {
    static const char conflict[] = "a git conflict marker; delete the marker lines and keep both "
                                   "sides, or set merge=union for the file in .gitattributes";
    static const struct {
        const char *start;
        const char *cause;
    } mistakes[] = {
        {"<<<<<<<", conflict},
        {"|||||||", conflict},
        {"=======", conflict},
        {">>>>>>>", conflict},
        {"SQLite format 3", "a database cannot be read from a pipe; give its path"},
        {"#", "Markdown or a comment, not JSON"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (span_starts(line, mistakes[i].start)) {
            return error_set(error, SQLITE_ERROR, "%s", mistakes[i].cause);
        }
    }
    return line_check(line, error);
}

static int stage_line(struct import *import, struct span line) {
    struct arena *arena = import->context.arena;
    struct error *error = import->context.error;
    int code = check_start(line, error);
    if (code != SQLITE_OK || !span_trim(line).size) {
        return code;
    }
    struct json *object = NULL;
    code = json_parse(arena, line, &object, error);
    if (code != SQLITE_OK && code != SQLITE_NOMEM) {
        struct error cause = *error;
        return error_set(error, SQLITE_ERROR, "%s; each line must be one whole JSON object",
                         cause.message);
    }
    if (json_member(object, "reflect") || !json_member(object, "lesson")) {
        return code == SQLITE_OK ? stage(import, object, "line") : code;
    }
    struct json *facts = NULL;
    code = rule_as_facts(arena, object, &facts, error);
    for (struct json *fact = json_items(facts); fact && code == SQLITE_OK; fact = fact->next) {
        code = stage(import, fact, "rule");
    }
    return code;
}

static int stage_lines(struct import *import) {
    struct text_lines *lines = &import->lines;
    struct error *error = import->context.error;
    int code = SQLITE_OK;
    for (struct span line; code == SQLITE_OK && text_lines_next(lines, &line);) {
        code = stage_line(import, line);
        code = import->context.arena->failed ? error_no_memory(error) : code;
        arena_free(import->context.arena);
        if (code == SQLITE_ERROR && !import->bad_line) {
            import->bad_line = lines->number;
            import->cause = *error;
        }
        code = code == SQLITE_ERROR && import->mode != IMPORT_ALL_OR_NOTHING ? SQLITE_OK : code;
    }
    return code == SQLITE_ERROR
               ? error_set(error, code, "line %d: %s", import->bad_line, import->cause.message)
               : code;
}

/* The files run in the order of their names. */
static int merge(struct import *import) {
    struct error *error = import->context.error;
    int code = SQLITE_OK;
    for (const struct embedded_file *file = embedded_files; file->path && code == SQLITE_OK;
         file++) {
        if (span_starts(span_of(file->path), "sql/sharing/merge/")) {
            code = sql_execute(import->statements.db, file->text, error);
        }
    }
    sqlite3_stmt *row = NULL;
    if (code == SQLITE_OK) {
        code = statements_get(&import->statements, embedded_text("sql/sharing/counts.sql"), &row,
                              error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        const char *name = statement_text(row, 0).data;
        import->result->failed |= !name;
        json_add_key(import->result, name ? name : "");
        buffer_printf(import->result, "%d", sqlite3_column_int(row, 1));
    }
    return statement_finish(row, code, error);
}

/* Only temporary tables are written before the merge, so the store is locked no sooner. */
static int stage_and_merge(void *context, struct error *error) {
    struct import *import = context;
    int code = sql_execute(import->statements.db, embedded_text("sql/sharing/incoming.sql"), error);
    code = code == SQLITE_OK ? stage_lines(import) : code;
    code = code == SQLITE_OK ? merge(import) : code;
    return code == SQLITE_OK && import->result->failed ? error_no_memory(error) : code;
}

int import_facts(struct session *session, struct span bytes, enum import_mode mode,
                 struct buffer *result, struct error *error) {
    struct arena arena = {0};
    struct import import = {.mode = mode,
                            .statements = {.db = session->db},
                            .context = {&arena, error, {session->project, session->checkout}},
                            .result = result};
    buffer_add_char(result, '{');
    int code = text_lines_open(&import.lines, bytes, error);
    if (code == SQLITE_OK) {
        code = mode == IMPORT_CHECK_ONLY
                   ? stage_lines(&import)
                   : sql_transact(session->db, false, stage_and_merge, &import, error);
    }
    if (mode != IMPORT_ALL_OR_NOTHING) {
        json_add_key(result, "facts");
        buffer_printf(result, "%d,\"lines\":%d", import.fact_count, import.lines.number);
        json_add_position(result, "bad_line", import.bad_line);
        json_add_member(result, "cause", import.bad_line ? import.cause.message : NULL);
    }
    buffer_add_char(result, '}');
    text_lines_free(&import.lines);
    statements_free(&import.statements);
    return code;
}
