#include "sharing/stage.h"

#include "base/json.h"
#include "base/utf8.h"
#include "lessons/prepare.h"
#include "sharing/functions.h"
#include "sharing/lines.h"

enum { MOST_FIELDS = 8, MOST_SHARED_TAGS = 2000, SHOWN_NAME_SIZE = 60 };

enum field_type { AS_ID, AS_TEXT, AS_DRAFT, AS_TIME, AS_FLAG, AS_COUNT, AS_TAGS, AS_LIST };

static const struct {
    enum json_type json_type;
    size_t longest;
    const char *description;
} field_types[] = {
    [AS_ID] = {JSON_STRING, MAX_NAME_SIZE, "a string that is not empty"},
    [AS_TEXT] = {JSON_STRING, MAX_FIELD_SIZE, "a string"},
    [AS_DRAFT] = {JSON_STRING, MAX_DRAFT_SIZE, "a string"},
    [AS_TIME] = {JSON_STRING, MAX_NAME_SIZE, "a time such as 2026-03-14T09:26:53Z"},
    [AS_FLAG] = {JSON_BOOLEAN, MAX_NAME_SIZE, "true or false"},
    [AS_COUNT] = {JSON_NUMBER, MAX_NAME_SIZE, "a whole number from 1 to 2147483647"},
    [AS_TAGS] = {JSON_ARRAY, MAX_FIELD_SIZE, "an array of at most 2000 strings"},
    [AS_LIST] = {JSON_ARRAY, MAX_SIGNALS_SIZE, "an array"},
};

struct line_field {
    const char *name;
    enum field_type type;
    bool is_optional;
};

/* The fields of a line become the variables of its kind's script. */
static const struct kind {
    const char *name;
    const char *script;
    struct line_field fields[MOST_FIELDS];
} kinds[] = {
    {"lesson",
     "sql/sharing/stage/lesson.sql",
     {{"id", AS_ID, false},
      {"lesson", AS_TEXT, false},
      {"task", AS_TEXT, false},
      {"critique", AS_TEXT, true},
      {"outcome", AS_TEXT, false},
      {"tags", AS_TAGS, true},
      {"pattern_id", AS_TEXT, true},
      {"created_at", AS_TIME, false}}},
    {"original_draft",
     "sql/sharing/stage/original_draft.sql",
     {{"id", AS_ID, false}, {"draft", AS_DRAFT, false}}},
    {"signal",
     "sql/sharing/stage/signal.sql",
     {{"id", AS_ID, false},
      {"evaluator", AS_TEXT, false},
      {"passed", AS_FLAG, true},
      {"summary", AS_DRAFT, true},
      {"errors", AS_LIST, false}}},
    {"superseded",
     "sql/sharing/stage/superseded.sql",
     {{"id", AS_ID, false}, {"by", AS_ID, false}}},
    {"vote",
     "sql/sharing/stage/vote.sql",
     {{"id", AS_ID, false},
      {"created_at", AS_TIME, false},
      {"vote_id", AS_ID, false},
      {"helpful", AS_FLAG, false},
      {"source", AS_TEXT, true},
      {"weight", AS_COUNT, true}}},
    {"wording",
     "sql/sharing/stage/wording.sql",
     {{"id", AS_ID, false},
      {"created_at", AS_TIME, false},
      {"write_id", AS_ID, false},
      {"lesson", AS_TEXT, false},
      {"task", AS_TEXT, false},
      {"critique", AS_TEXT, true}}},
};

struct record {
    struct store *store;
    struct variables variables;
    struct error *error;
};

static int refuse(struct record *record, const struct line_field *field) {
    return error_set(record->error, SQLITE_ERROR, "%s must be %s", field->name,
                     field_types[field->type].description);
}

static int set_id(struct record *record, const struct line_field *field, struct span text) {
    struct buffer id = {0};
    int code = sanitize(text, &id, record->error);
    if (code == SQLITE_OK && !span_trim(buffer_span(&id)).size) {
        code = refuse(record, field);
    }
    variables_set_text(&record->variables, field->name, buffer_span(&id));
    buffer_free(&id);
    return code;
}

/* SQLite would also take "now", which is another time at each import. */
static int set_time(struct record *record, const struct line_field *field, struct span text) {
    static const char sql[] = "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ?1) AS time"
                              " WHERE ?1 GLOB '[0-9][0-9][0-9][0-9]-*' AND time GLOB '[0-9]*'";
    sqlite3_stmt *row = NULL;
    int code = statements_get(&record->store->statements, sql, &row, record->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, text.data, -1, SQLITE_STATIC);
    code = sqlite3_step(row);
    bool is_time = code == SQLITE_ROW;
    variables_set_text(&record->variables, field->name, statement_text(row, 0));
    code = statement_finish(row, code, record->error);
    return code == SQLITE_OK && !is_time ? refuse(record, field) : code;
}

static bool are_tags(const struct json *array) {
    const struct json *item = array->first;
    while (json_has_type(item, JSON_STRING)) {
        item = item->next;
    }
    return !item && json_count(array) <= MOST_SHARED_TAGS;
}

static int set_field(struct record *record, const struct line_field *field,
                     const struct json *value) {
    if (!value || value->type == JSON_NULL) {
        return field->is_optional
                   ? SQLITE_OK
                   : error_set(record->error, SQLITE_ERROR, "%s is missing", field->name);
    }
    if (value->type != field_types[field->type].json_type ||
        (field->type == AS_COUNT && json_int(value, 0) < 1) ||
        (field->type == AS_TAGS && !are_tags(value))) {
        return refuse(record, field);
    }
    struct span text = value->type == JSON_STRING ? value->string : value->source;
    if (text.size > field_types[field->type].longest) {
        return error_set(record->error, SQLITE_ERROR, "%s is longer than %zu bytes", field->name,
                         field_types[field->type].longest);
    }
    if (field->type == AS_ID || field->type == AS_TIME) {
        return (field->type == AS_ID ? set_id : set_time)(record, field, text);
    }
    if (field->type == AS_FLAG || field->type == AS_COUNT) {
        variables_set_int(&record->variables, field->name, (int64_t)value->number);
    } else {
        variables_set_text(&record->variables, field->name, text);
    }
    return SQLITE_OK;
}

static bool has_field(const struct kind *kind, const char *name) {
    for (size_t i = 0; i < MOST_FIELDS && kind->fields[i].name; i++) {
        if (strcmp(kind->fields[i].name, name) == 0) {
            return true;
        }
    }
    return strcmp(name, "reflect") == 0 || strcmp(name, "kind") == 0;
}

static int set_fields(struct record *record, const struct kind *kind, const struct json *object) {
    for (const struct json *member = object->first; member; member = member->next) {
        if (!has_field(kind, member->key)) {
            struct span name = utf8_prefix(span_of(member->key), SHOWN_NAME_SIZE);
            return error_set(record->error, SQLITE_ERROR, "a %s line has no field \"%.*s\"",
                             kind->name, SPAN_FORMAT(name));
        }
    }
    int code = SQLITE_OK;
    for (size_t i = 0; i < MOST_FIELDS && kind->fields[i].name && code == SQLITE_OK; i++) {
        code = set_field(record, &kind->fields[i], json_member(object, kind->fields[i].name));
    }
    return code;
}

/* NULL with the error set. */
static const struct kind *find_kind(const struct json *object, struct error *error) {
    int version = json_int(json_member(object, "reflect"), 0);
    if (version > FORMAT_VERSION) {
        error_set(error, SQLITE_ERROR,
                  "written in format %d, but this reflect reads format %d; upgrade reflect",
                  version, FORMAT_VERSION);
        return NULL;
    }
    if (version != FORMAT_VERSION) {
        error_set(error, SQLITE_ERROR,
                  "not from `reflect export`, whose lines are objects with \"reflect\":%d",
                  FORMAT_VERSION);
        return NULL;
    }
    struct span name = span_of(json_text(json_member(object, "kind")));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(name, kinds[i].name)) {
            return &kinds[i];
        }
    }
    error_set(error, SQLITE_ERROR,
              "kind must be lesson, original_draft, signal, superseded, vote or wording");
    return NULL;
}

/* Names what a line that cannot be JSON is instead. */
static int check_text(struct span line, struct error *error) {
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
        {"#", "Markdown or a comment, not JSON; import what a plain `reflect export` writes"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (span_starts(line, mistakes[i].start)) {
            return error_set(error, SQLITE_ERROR, "%s", mistakes[i].cause);
        }
    }
    return utf8_is_valid(line)
               ? SQLITE_OK
               : error_set(error, SQLITE_ERROR, "not valid UTF-8; save the file as UTF-8");
}

int stage_begin(struct stage *stage, struct error *error) {
    struct variables none = {0};
    int code = sharing_functions_add(stage->store->db, error);
    if (code == SQLITE_OK) {
        code = script_run(stage->store, "sql/sharing/stage/tables.sql", &none, error);
    }
    variables_free(&none);
    return code == SQLITE_OK ? store_execute(stage->store, "BEGIN", error) : code;
}

int stage_line(struct stage *stage, struct span line, struct error *error) {
    stage->progress->done_bytes += (int64_t)line.size + 1;
    progress_tick(stage->progress);
    span_take(&line, "\xef\xbb\xbf");                     /* on any line, since files get joined */
    if (!span_trim(line).size || span_is(line, "\x1a")) { /* as `copy a+b` ends a file */
        return SQLITE_OK;
    }
    struct record record = {.store = stage->store, .error = error};
    struct json *object = NULL;
    int code = check_text(line, error);
    if (code == SQLITE_OK) {
        code = json_parse(&record.variables.arena, line, &object, error);
        if (code == SQLITE_ERROR) {
            struct error cause = *error;
            error_set(error, code, "%s; each line must be one whole JSON object", cause.message);
        }
    }
    const struct kind *kind = code == SQLITE_OK ? find_kind(object, error) : NULL;
    if (kind) {
        stage->has_lessons = stage->has_lessons || strcmp(kind->name, "lesson") == 0;
        code = set_fields(&record, kind, object);
        code = code == SQLITE_OK ? script_run(stage->store, kind->script, &record.variables, error)
                                 : code;
    }
    variables_free(&record.variables);
    return code == SQLITE_OK && !kind ? SQLITE_ERROR : code;
}

int stage_file(struct stage *stage, FILE *file, struct error *error) {
    struct line_reader reader = {.file = file};
    struct span line = {0};
    struct error cause;
    int code = line_read(&reader, &line, &cause);
    while (code == SQLITE_OK && line.data) {
        code = stage_line(stage, line, &cause);
        code = code == SQLITE_OK ? line_read(&reader, &line, &cause) : code;
    }
    if (code != SQLITE_OK) {
        error_set(error, code, "line %zu: %s", reader.number, cause.message);
    }
    line_reader_free(&reader);
    return code;
}
