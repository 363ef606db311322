#include "sharing/facts.h"

#include "base/utf8.h"
#include "lessons/tags.h"
#include "redact/redact.h"

#include <stdlib.h>

enum { MOST_FIELDS = 10, MOST_CHOICES = 5, MOST_TAGS = 2000, SHOWN_NAME_SIZE = 60 };
enum { NAME_SIZE = 4096, TEXT_SIZE = 4 << 20, OUTPUT_SIZE = 16 << 20, DRAFT_SIZE = 32 << 20 };

enum field_type {
    AS_ID,
    AS_NAME,
    AS_TEXT,
    AS_DRAFT,
    AS_OUTPUT, /* a tool's words, which may hold this machine's paths */
    AS_TIME,
    AS_FLAG,
    AS_WEIGHT,
    AS_COUNT,
    AS_TAGS,
    AS_ERRORS,
    AS_OUTCOME,
    AS_SOURCE,
    AS_CUE,
    AS_FIELD,
    AS_EDITED, /* as the lesson's field that the fact names */
};

static const struct type {
    enum json_type json_type;
    size_t longest;
    const char *description;
    const char *choices[MOST_CHOICES];
} types[] = {
    [AS_ID] = {JSON_STRING, NAME_SIZE, "a string that is not empty", {0}},
    [AS_NAME] = {JSON_STRING, NAME_SIZE, "a string", {0}},
    [AS_TEXT] = {JSON_STRING, TEXT_SIZE, "a string", {0}},
    [AS_DRAFT] = {JSON_STRING, DRAFT_SIZE, "a string", {0}},
    [AS_OUTPUT] = {JSON_STRING, OUTPUT_SIZE, "a string", {0}},
    [AS_TIME] = {JSON_STRING, NAME_SIZE, "a time such as 2026-03-14T09:26:53Z", {0}},
    [AS_FLAG] = {JSON_BOOLEAN, NAME_SIZE, "true or false", {0}},
    [AS_WEIGHT] = {JSON_NUMBER, NAME_SIZE, "a whole number from 1 to 2147483647", {0}},
    [AS_COUNT] = {JSON_NUMBER, NAME_SIZE, "a whole number from 0 to 2147483647", {0}},
    [AS_TAGS] = {JSON_ARRAY, TEXT_SIZE, "an array of at most 2000 strings", {0}},
    [AS_ERRORS] = {JSON_ARRAY, OUTPUT_SIZE, "an array", {0}},
    [AS_OUTCOME] = {JSON_STRING,
                    NAME_SIZE,
                    "success, failure or partial",
                    {"success", "failure", "partial"}},
    [AS_SOURCE] = {JSON_STRING, NAME_SIZE, "explicit or automatic", {"explicit", "automatic"}},
    [AS_CUE] = {JSON_STRING,
                NAME_SIZE,
                "error, files, guard, always or path",
                {"error", "files", "guard", "always", "path"}},
    [AS_FIELD] = {JSON_STRING,
                  NAME_SIZE,
                  "lesson, task, critique, outcome or tags",
                  {"lesson", "task", "critique", "outcome", "tags"}},
    [AS_EDITED] = {JSON_STRING, TEXT_SIZE, "a string", {0}},
};

struct field {
    const char *name;
    enum field_type type;
    const char *fallback; /* as JSON; NULL when the field is required */
};

static const struct field id_field = {"id", AS_ID, NULL};

/* A line bears the format that brought its kind, so the lines of an older export stay as they are.
 */
static const struct kind {
    const char *name;
    int format;
    struct field fields[MOST_FIELDS];
} kinds[] = {
    {"lesson",
     1,
     {{"lesson", AS_TEXT, NULL},
      {"task", AS_TEXT, NULL},
      {"critique", AS_TEXT, "\"\""},
      {"outcome", AS_OUTCOME, NULL},
      {"tags", AS_TAGS, "[]"},
      {"pattern_id", AS_NAME, "null"},
      {"created_at", AS_TIME, NULL}}},
    {"original_draft", 1, {{"draft", AS_DRAFT, NULL}}},
    {"signal",
     1,
     {{"evaluator", AS_TEXT, NULL},
      {"passed", AS_FLAG, "null"},
      {"summary", AS_OUTPUT, "\"\""},
      {"errors", AS_ERRORS, NULL}}},
    {"superseded", 1, {{"by", AS_ID, NULL}}},
    {"vote",
     1,
     {{"created_at", AS_TIME, NULL},
      {"vote_id", AS_ID, NULL},
      {"helpful", AS_FLAG, NULL},
      {"source", AS_SOURCE, "\"explicit\""},
      {"weight", AS_WEIGHT, "1"}}},
    {"wording",
     1,
     {{"created_at", AS_TIME, NULL},
      {"write_id", AS_ID, NULL},
      {"lesson", AS_TEXT, NULL},
      {"task", AS_TEXT, NULL},
      {"critique", AS_TEXT, "\"\""}}},
    {"author", 2, {{"name", AS_ID, NULL}}},
    {"cue",
     2,
     {{"created_at", AS_TIME, NULL},
      {"cue", AS_CUE, NULL},
      {"value", AS_NAME, "\"\""},
      {"is_set", AS_FLAG, "true"}}},
    {"edit",
     2,
     {{"created_at", AS_TIME, NULL}, {"field", AS_FIELD, NULL}, {"value", AS_EDITED, NULL}}},
    {"erased", 2, {{0}}},
    {"retired", 2, {{0}}},
    {"remedy",
     2,
     {{"fingerprint", AS_ID, NULL},
      {"error", AS_OUTPUT, NULL},
      {"command", AS_OUTPUT, NULL},
      {"fix", AS_OUTPUT, NULL},
      {"error_fingerprint", AS_NAME, "null"},
      {"is_general", AS_FLAG, "false"},
      {"times_worked", AS_COUNT, "1"},
      {"times_failed", AS_COUNT, "0"},
      {"last_seen", AS_TIME, NULL}}},
};

static const struct kind *find_kind(const struct json *fact) {
    struct span name = span_of(json_text(json_member(fact, "kind")));
    int format = json_int(json_member(fact, "reflect"), 0);
    for (size_t i = 0; i < COUNT_OF(kinds) && format <= FACT_FORMAT; i++) {
        if (span_is(name, kinds[i].name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

static const struct field *find_field(const struct kind *kind, const char *name) {
    for (const struct field *field = kind->fields; field->name; field++) {
        if (span_is_ignoring_case(span_trim(span_of(name)), field->name)) {
            return field;
        }
    }
    return NULL;
}

static enum field_type type_of(const struct field *field, const struct json *fact) {
    const struct field *edited =
        field->type == AS_EDITED ? find_field(kinds, json_text(json_member(fact, "field"))) : NULL;
    return edited ? edited->type : field->type;
}

static const char *find_choice(enum field_type type, struct span text) {
    for (size_t i = 0; i < MOST_CHOICES && types[type].choices[i]; i++) {
        if (span_is_ignoring_case(span_trim(text), types[type].choices[i])) {
            return types[type].choices[i];
        }
    }
    return NULL;
}

/* Lack of memory is the only failure, and the arena remembers it. */
static struct span clean(const struct fact_context *context, struct span text) {
    struct buffer out = {0};
    out.failed = sanitize(text, &out, context->error) != SQLITE_OK || out.failed;
    return arena_take(context->arena, &out);
}

/* Checking. */

static bool are_tags(const struct json *array) {
    const struct json *item = array->first;
    while (json_has_type(item, JSON_STRING)) {
        item = item->next;
    }
    return !item && json_count(array) <= MOST_TAGS;
}

static bool fits(const struct fact_context *context, enum field_type type,
                 const struct json *value) {
    if (value->type != types[type].json_type) {
        return false;
    }
    switch (type) {
    case AS_ID:
        return span_trim(clean(context, value->string)).size;
    case AS_WEIGHT:
    case AS_COUNT:
        return json_int(value, -1) >= (type == AS_WEIGHT);
    case AS_TAGS:
        return are_tags(value);
    default:
        return !types[type].choices[0] || find_choice(type, value->string);
    }
}

/* The query's one value for this text, or absent. */
static int ask(const struct fact_context *context, struct statements *statements, const char *sql,
               struct span *text) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(statements, sql, &row, context->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, text->data, (int)text->size, SQLITE_STATIC);
    code = sqlite3_step(row);
    *text = span_of(arena_copy(context->arena, statement_text(row, 0)));
    return statement_finish(row, code, context->error);
}

static int check_field(const struct fact_context *context, struct statements *statements,
                       const struct field *field, const struct json *fact) {
    /* SQLite would also take "now", which is another time at each import. */
    static const char time_sql[] = "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ?1) AS time WHERE ?1"
                                   " GLOB '[0-9][0-9][0-9][0-9]-*' AND time GLOB '[0-9]*'";
    static const char errors_sql[] = "SELECT 1 FROM reflect_errors(json_object("
                                     "'evaluator', 'import', 'errors', json(?1)))";
    struct json *value = json_member(fact, field->name);
    if (!value || value->type == JSON_NULL) {
        return field->fallback
                   ? SQLITE_OK
                   : error_set(context->error, SQLITE_ERROR, "%s is missing", field->name);
    }
    enum field_type type = type_of(field, fact);
    struct span text = value->type == JSON_STRING ? value->string : value->source;
    if (text.size > types[type].longest) {
        return error_set(context->error, SQLITE_ERROR, "%s is longer than %zu bytes", field->name,
                         types[type].longest);
    }
    int code = SQLITE_OK;
    bool is_fit = fits(context, type, value);
    if (is_fit && type == AS_TIME) {
        code = ask(context, statements, time_sql, &value->string);
        is_fit = value->string.data;
    } else if (is_fit && type == AS_ERRORS) {
        code = ask(context, statements, errors_sql, &text);
    }
    return is_fit || code != SQLITE_OK ? code
                                       : error_set(context->error, SQLITE_ERROR, "%s must be %s",
                                                   field->name, types[type].description);
}

static int check_names(const struct kind *kind, const struct json *fact, struct error *error) {
    for (const struct json *member = fact->first; member; member = member->next) {
        struct span name = span_of(member->key);
        const struct field *field = find_field(kind, member->key);
        if (!(field && span_is(name, field->name)) && !span_is(name, "reflect") &&
            !span_is(name, "id") && !span_is(name, "kind")) {
            return error_set(error, SQLITE_ERROR, "a %s line has no field \"%.*s\"", kind->name,
                             SPAN_FORMAT(utf8_prefix(name, SHOWN_NAME_SIZE)));
        }
    }
    return SQLITE_OK;
}

int fact_check(const struct fact_context *context, struct statements *statements, struct json *fact,
               const char **kind_name) {
    int format = json_int(json_member(fact, "reflect"), 0);
    const struct kind *kind = find_kind(fact);
    *kind_name = kind ? kind->name : "";
    if (format < 1) {
        return error_set(context->error, SQLITE_ERROR,
                         "not from `reflect export`, and no object with a \"lesson\" either");
    }
    if (!kind) {
        return format > FACT_FORMAT
                   ? SQLITE_OK
                   : error_set(context->error, SQLITE_ERROR,
                               "kind must be one that `reflect export` writes, such as lesson");
    }
    int code = check_names(kind, fact, context->error);
    code = code == SQLITE_OK ? check_field(context, statements, &id_field, fact) : code;
    for (const struct field *field = kind->fields; field->name && code == SQLITE_OK; field++) {
        code = check_field(context, statements, field, fact);
    }
    const struct json *successor = json_member(fact, "by");
    if (code == SQLITE_OK && successor &&
        span_same(successor->string, json_member(fact, "id")->string)) {
        return error_set(context->error, SQLITE_ERROR, "a lesson cannot supersede itself");
    }
    return code;
}

/* Spelling. */

/* How much of the text is one of the folders, with its slash. */
static size_t folder_size(const struct fact_context *context, struct span text) {
    size_t longest = 0;
    for (size_t i = 0; i < MOST_FACT_FOLDERS; i++) {
        struct span folder = span_of(context->folders[i]);
        if (folder.size > 1 && folder.size >= longest && span_starts(text, folder.data) &&
            span_starts(span_from(text, folder.size), "/")) {
            longest = folder.size + 1;
        }
    }
    return longest;
}

static struct span with_relative_paths(const struct fact_context *context, struct span text) {
    struct buffer out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < text.size; i++) {
        bool starts_path = text.data[i] == '/' && i >= copied &&
                           (i == 0 || strchr(" \t\n\"'`([<=,", text.data[i - 1]));
        size_t size = starts_path ? folder_size(context, span_from(text, i)) : 0;
        if (size) {
            buffer_add(&out, span_from(span_head(text, i), copied));
            copied = i + size;
        }
    }
    buffer_add(&out, span_from(text, copied));
    return arena_take(context->arena, &out);
}

static void add_output(struct buffer *out, const struct fact_context *context, struct span text) {
    json_add_string(out, clean(context, with_relative_paths(context, text)));
}

/* The same keys in the same order, whichever version stored the error. */
static void add_error(struct buffer *out, const struct fact_context *context,
                      const struct json *error) {
    static const char *const keys[] = {"file",     "line", "column",     "code",       "message",
                                       "severity", "test", "pattern_id", "fingerprint"};
    json_add_comma(out);
    buffer_add_char(out, '{');
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct json *value = json_member(error, keys[i]);
        json_add_key(out, keys[i]);
        if (json_has_type(value, JSON_STRING)) {
            add_output(out, context, value->string);
        } else if (json_has_type(value, JSON_NUMBER)) {
            buffer_add(out, value->source);
        } else {
            buffer_add_text(out, strcmp(keys[i], "severity") == 0 ? "\"error\"" : "null");
        }
    }
    buffer_add_char(out, '}');
}

static void add_value(struct buffer *out, const struct fact_context *context, enum field_type type,
                      const struct json *value) {
    if (type == AS_TAGS) {
        struct tags tags = {0};
        for (const struct json *tag = json_items(value); tag; tag = tag->next) {
            tags_add(&tags, context->arena, clean(context, tag->string));
        }
        tags_add_json(out, &tags);
    } else if (type == AS_ERRORS) {
        buffer_add_char(out, '[');
        for (const struct json *error = json_items(value); error; error = error->next) {
            add_error(out, context, error);
        }
        buffer_add_char(out, ']');
    } else if (value->type == JSON_NUMBER && types[type].json_type == JSON_NUMBER) {
        buffer_printf(out, "%.0f", value->number);
    } else if (value->type == JSON_NUMBER && type == AS_FLAG) { /* as SQL has it */
        buffer_add_text(out, json_int(value, 0) ? "true" : "false");
    } else if (value->type != JSON_STRING) {
        buffer_add(out, value->source);
    } else if (type == AS_OUTPUT) {
        add_output(out, context, value->string);
    } else {
        const char *choice = find_choice(type, value->string);
        json_add_string(out, choice ? span_of(choice) : clean(context, value->string));
    }
}

static void add_field(struct buffer *out, const struct fact_context *context,
                      const struct field *field, const struct json *fact) {
    const struct json *value = json_member(fact, field->name);
    bool is_blank = json_has_type(value, JSON_STRING) && !value->string.size && field->fallback;
    json_add_key(out, field->name);
    if (!value || value->type == JSON_NULL || is_blank) {
        buffer_add_text(out, field->fallback ? field->fallback : "null");
    } else {
        add_value(out, context, type_of(field, fact), value);
    }
}

int fact_spell(const struct fact_context *context, const struct json *fact, struct span *line) {
    const struct kind *kind = find_kind(fact);
    struct buffer out = {0};
    int code = SQLITE_OK;
    if (kind) {
        buffer_printf(&out, "{\"reflect\":%d", kind->format);
        add_field(&out, context, &id_field, fact);
        json_add_member(&out, "kind", kind->name);
        for (const struct field *field = kind->fields; field->name; field++) {
            add_field(&out, context, field, fact);
        }
        buffer_add_char(&out, '}');
    } else {
        code = sanitize_json(fact->source, &out, context->error);
    }
    *line = arena_take(context->arena, &out);
    return context->arena->failed ? error_no_memory(context->error) : code;
}

static int compare_tags(const void *left, const void *right) {
    return strcmp(((const struct tag *)left)->folded, ((const struct tag *)right)->folded);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void fact_add_tag_union(struct buffer *out, struct arena *arena, const struct json *lists) {
    size_t count = 0;
    bool are_same = true;
    for (const struct json *list = json_items(lists); list; list = list->next) {
        count += json_count(list);
        are_same = are_same && span_same(list->source, lists->first->source);
    }
    const char **texts = arena_alloc(arena, (count + 1) * sizeof *texts);
    count = 0;
    for (const struct json *list = json_items(lists); list && texts; list = list->next) {
        for (const struct json *tag = json_items(list); tag; tag = tag->next) {
            texts[count++] = json_text(tag) ? json_text(tag) : "";
        }
    }
    if (count && !are_same) {
        qsort((void *)texts, count, sizeof *texts, compare_texts);
    }
    struct tags tags = {0};
    for (size_t i = 0; i < count && tags.count <= MOST_TAGS; i++) {
        tags_add(&tags, arena, span_of(texts[i]));
    }
    if (tags.count && !are_same) {
        qsort(tags.items, tags.count, sizeof *tags.items, compare_tags);
    }
    tags_add_json(out, &tags);
}
