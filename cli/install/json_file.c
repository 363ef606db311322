#include "install/json_file.h"

void text_splice(struct buffer *text, size_t offset, size_t size, struct span replacement) {
    struct buffer result = {.failed = text->failed};
    buffer_add(&result, span_head(buffer_span(text), offset));
    buffer_add(&result, replacement);
    buffer_add(&result, span_from(buffer_span(text), offset + size));
    buffer_free(text);
    *text = result;
}

const char *text_newline(struct span text) {
    return span_ends(span_take_until(&text, '\n'), "\r") ? "\r\n" : "\n";
}

/* The offset after the string that starts at `at`, or after the single byte there. */
static size_t step(struct span text, size_t at) {
    if (text.data[at] == '"') {
        for (at++; at < text.size && text.data[at] != '"'; at++) {
            at += text.data[at] == '\\';
        }
    }
    return at + 1;
}

static void blank_comments(char *text, size_t size) {
    struct span all = {text, size};
    for (size_t at = 0; at < size; at = step(all, at)) {
        struct span rest = span_from(all, at);
        size_t length = 0;
        if (span_starts(rest, "//")) {
            length = span_take_until(&rest, '\n').size;
        } else if (span_take(&rest, "/*")) {
            length = span_find(rest, "*/");
            if (length == SPAN_NOT_FOUND) {
                return;
            }
            length += strlen("/**/");
        }
        for (size_t i = at; i < at + length; i++) {
            text[i] = (char)(text[i] == '\n' ? '\n' : ' ');
        }
    }
}

static size_t skip_spaces(const char *text, size_t at) {
    while (ascii_is_space(text[at])) {
        at++;
    }
    return at;
}

static size_t skip_spaces_back(const char *text, size_t at) {
    while (at > 0 && ascii_is_space(text[at - 1])) {
        at--;
    }
    return at;
}

static void blank_trailing_commas(char *text, size_t size) {
    for (size_t at = 0; at < size; at = step((struct span){text, size}, at)) {
        if (text[at] != ',') {
            continue;
        }
        char after = text[skip_spaces(text, at + 1)];
        size_t before = skip_spaces_back(text, at);
        if ((after == '}' || after == ']') && before && !strchr("[{,", text[before - 1])) {
            text[at] = ' ';
        }
    }
}

static void fail(struct json_file *file, int code) {
    file->code = code;
    file->root = NULL;
}

static size_t start_of(const struct json_file *file, const struct json *value) {
    return (size_t)(value->source.data - file->strict);
}

static size_t end_of(const struct json_file *file, const struct json *value) {
    return start_of(file, value) + value->source.size;
}

void json_file_refuse(struct json_file *file, const struct json *value, const char *reason) {
    int line = 1;
    for (size_t i = 0; i < start_of(file, value); i++) {
        line += file->strict[i] == '\n';
    }
    fail(file, error_set(file->error, SQLITE_ERROR, "%s:%d: %s %s", file->path, line,
                         value->key ? value->key : "the value", reason));
}

static void read_text(struct json_file *file) {
    struct span text = buffer_span(file->text);
    char *bare = arena_copy(&file->arena, text);
    char *strict = arena_copy(&file->arena, text);
    if (!bare || !strict || file->text->failed) {
        fail(file, error_no_memory(file->error));
        return;
    }
    if (file->dialect >= JSON_WITH_COMMENTS) {
        blank_comments(bare, text.size);
        memcpy(strict, bare, text.size);
    }
    if (file->dialect >= JSON_WITH_TRAILING_COMMAS) {
        blank_trailing_commas(strict, text.size);
    }
    file->bare = bare;
    file->strict = strict;

    struct span content = {strict, text.size};
    span_take(&content, "\xef\xbb\xbf");
    struct json *root = NULL;
    int code =
        span_trim(content).size ? json_parse(&file->arena, content, &root, file->error) : SQLITE_OK;
    file->root = root;
    if (code != SQLITE_OK) {
        fail(file, error_set(file->error, code, "%s: %s", file->path, file->error->message));
    } else if (root && root->type != JSON_OBJECT) {
        json_file_refuse(file, root, "must be an object");
    }
}

void json_file_open(struct json_file *file, const char *path, struct buffer *text,
                    enum json_dialect dialect, struct error *error) {
    *file = (struct json_file){.path = path, .text = text, .dialect = dialect, .error = error};
    read_text(file);
}

int json_file_close(struct json_file *file) {
    arena_free(&file->arena);
    return file->code;
}

/* Where an entry starts: at its key, if it has one. */
static size_t entry_start(const struct json_file *file, const struct json *container,
                          const struct json *entry) {
    size_t at = start_of(file, container) + 1;
    for (const struct json *other = container->first; other != entry; other = other->next) {
        at = skip_spaces(file->bare, end_of(file, other)) + 1;
    }
    return skip_spaces(file->bare, at);
}

static bool starts_line(const struct json_file *file, size_t at) {
    size_t from = skip_spaces_back(file->bare, at);
    return memchr(file->bare + from, '\n', at - from) != NULL;
}

/* The white space at the start of the line that holds `at`. */
static struct span margin_at(const struct json_file *file, size_t at) {
    const char *text = buffer_text(file->text);
    while (at > 0 && text[at - 1] != '\n') {
        at--;
    }
    return (struct span){text + at, strspn(text + at, " \t")};
}

struct layout {
    const char *newline;
    struct span margin;
    struct span indent;
};

static struct layout layout_at(const struct json_file *file, size_t at) {
    struct layout layout = {text_newline(buffer_span(file->text)), margin_at(file, at), {0}};
    if (file->root && file->root->first) {
        layout.indent = margin_at(file, entry_start(file, file->root, file->root->first));
    }
    layout.indent = layout.indent.size ? layout.indent : span_of("  ");
    return layout;
}

static void add_line(struct buffer *out, const struct layout *layout, int depth) {
    buffer_add_text(out, layout->newline);
    buffer_add(out, layout->margin);
    for (int i = 0; i < depth; i++) {
        buffer_add(out, layout->indent);
    }
}

static void add_laid_out(struct buffer *out, const char *key, const struct json *value,
                         const struct layout *layout, int depth) {
    if (key) {
        json_add_string(out, span_of(key));
        buffer_add_text(out, ": ");
    }
    if (!value->first) {
        buffer_add(out, value->source);
        return;
    }
    buffer_add_text(out, value->type == JSON_OBJECT ? "{" : "[");
    for (const struct json *child = value->first; child; child = child->next) {
        add_line(out, layout, depth + 1);
        add_laid_out(out, child->key, child, layout, depth + 1);
        buffer_add_text(out, child->next ? "," : "");
    }
    add_line(out, layout, depth);
    buffer_add_text(out, value->type == JSON_OBJECT ? "}" : "]");
}

static void insert(struct json_file *file, size_t at, size_t replaced, struct buffer *text) {
    file->text->failed |= text->failed;
    text_splice(file->text, at, replaced, buffer_span(text));
    buffer_free(text);
}

/* The comma goes right after the last entry, and the new one after any comments there. */
static void append_entry(struct json_file *file, const struct json *container, const char *key,
                         const struct json *value) {
    const struct json *last = container->first;
    while (last->next) {
        last = last->next;
    }
    size_t last_start = entry_start(file, container, last);
    size_t last_end = end_of(file, last);
    size_t closer = end_of(file, container) - 1;
    size_t at = skip_spaces_back(buffer_text(file->text), closer);
    bool has_comma = file->bare[skip_spaces(file->bare, last_end)] == ',';
    bool follows_comment = at != skip_spaces_back(file->bare, closer);

    struct layout layout = layout_at(file, last_start);
    struct buffer entry = {0};
    if (follows_comment || starts_line(file, last_start)) {
        add_line(&entry, &layout, 0);
    } else {
        buffer_add_char(&entry, ' ');
    }
    add_laid_out(&entry, key, value, &layout, 0);
    buffer_add_text(&entry, has_comma ? "," : "");
    insert(file, at, 0, &entry);
    text_splice(file->text, last_end, 0, span_of(has_comma ? "" : ","));
}

void json_file_add(struct json_file *file, const struct json *container, const char *key,
                   struct span value) {
    struct json *tree = NULL;
    if (file->code == SQLITE_OK) {
        file->code = json_parse(&file->arena, value, &tree, file->error);
    }
    if (!tree) {
        fail(file, file->code);
        return;
    }
    if (container && container->first) {
        append_entry(file, container, key, tree);
    } else {
        size_t at = container ? start_of(file, container) + 1 : file->text->size;
        struct layout layout = layout_at(file, at);
        struct buffer entry = {0};
        if (!container && at && !span_ends(buffer_span(file->text), "\n")) {
            add_line(&entry, &layout, 0);
        }
        add_laid_out(&entry, key, tree, &layout, 0);
        buffer_add_text(&entry, container ? "" : layout.newline);
        insert(file, at, 0, &entry);
    }
    read_text(file);
}

void json_file_set_string(struct json_file *file, const struct json *value, const char *text) {
    if (file->code == SQLITE_OK) {
        struct buffer quoted = {0};
        json_add_string(&quoted, span_of(text));
        insert(file, start_of(file, value), value->source.size, &quoted);
        read_text(file);
    }
}

static bool goes_with_its_entry(const struct json_file *file, const struct json *container) {
    const char *written = buffer_text(file->text) + start_of(file, container);
    size_t before = entry_start(file, container, container->first) - start_of(file, container);
    size_t after = end_of(file, container->first) - start_of(file, container);
    bool has_comments = skip_spaces(written, 1) != before ||
                        skip_spaces(written, after) != container->source.size - 1;
    return !container->first->next && !has_comments &&
           starts_line(file, start_of(file, container) + before);
}

static void cut(struct json_file *file, size_t from, size_t to) {
    text_splice(file->text, from, to - from, span_of(""));
}

static void remove_entry(struct json_file *file, const struct json *container,
                         const struct json *entry) {
    const char *text = buffer_text(file->text);
    size_t start = entry_start(file, container, entry);
    size_t end = end_of(file, entry);
    size_t from = skip_spaces_back(text, start);
    size_t mark_before = skip_spaces_back(file->bare, start) - 1;
    size_t mark_after = skip_spaces(file->bare, end);

    /* A comment before the entry keeps its line break, unless another one follows. */
    char next = text[end + (text[end] == ',')];
    if (from != mark_before + 1 && next != '\n' && next != '\r') {
        from = start;
    }
    if (file->bare[mark_after] == ',') {
        cut(file, mark_after, mark_after + 1);
    }
    cut(file, from, end);
    if (file->bare[mark_after] != ',' && file->bare[mark_before] == ',') {
        cut(file, mark_before, mark_before + 1);
    }
}

void json_file_remove(struct json_file *file, const struct json *const *chain, size_t length) {
    if (file->code != SQLITE_OK) {
        return;
    }
    while (length > 1 && goes_with_its_entry(file, chain[length - 2])) {
        length--;
    }
    if (length > 1) {
        remove_entry(file, chain[length - 2], chain[length - 1]);
    } else {
        size_t end = skip_spaces(buffer_text(file->text), end_of(file, chain[0]));
        cut(file, start_of(file, chain[0]), end);
    }
    read_text(file);
}
