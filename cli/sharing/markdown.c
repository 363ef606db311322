#include "sharing/markdown.h"

#include "base/utf8.h"

enum { LONGEST_LESSON = 2000, LONGEST_TASK = 200 };

static void add_one_line(struct buffer *out, struct span text, size_t longest) {
    text = span_trim(text);
    struct span kept = utf8_prefix(text, longest);
    for (size_t i = 0; i < kept.size; i++) {
        if (!ascii_is_space(kept.data[i])) {
            buffer_add_char(out, kept.data[i]);
        } else if (!ascii_is_space(kept.data[i - 1])) {
            buffer_add_char(out, ' ');
        }
    }
    buffer_add_text(out, kept.size < text.size ? "…" : "");
}

/* The size of the `code span` that starts here, or 0. Nothing in one is markup. */
static size_t code_span_size(const char *line, size_t at) {
    if (line[at] != '`' || (at && line[at - 1] == '`')) {
        return 0;
    }
    size_t inside = strcspn(line + at + 1, "`");
    const char *end = line + at + 1 + inside;
    return inside && end[0] && end[1] != '`' ? inside + 2 : 0;
}

/* In a CLAUDE.md, @ includes a file. */
static bool is_markup(const char *line, size_t at) {
    char c = line[at];
    if (c == '_') {
        return !at || !ascii_is_alnum(line[at - 1]) || !ascii_is_alnum(line[at + 1]);
    }
    bool ends_number = (c == '.' || c == ')') && at && strspn(line, "0123456789") == at;
    return ends_number || strchr("\\`*[]<>&~@$", c) || (!at && strchr("#+-", c));
}

static void add_text(struct buffer *out, struct span text, size_t longest) {
    struct buffer one_line = {0};
    add_one_line(&one_line, text, longest);
    const char *line = buffer_text(&one_line);
    for (size_t at = 0; at < one_line.size;) {
        size_t size = code_span_size(line, at);
        if (!size) {
            buffer_add_text(out, is_markup(line, at) ? "\\" : "");
            size = 1;
        }
        buffer_add(out, (struct span){line + at, size});
        at += size;
    }
    out->failed = out->failed || one_line.failed;
    buffer_free(&one_line);
}

void markdown_add_lesson(struct buffer *out, struct span lesson, struct span task) {
    buffer_add_text(out, "- ");
    add_text(out, lesson, LONGEST_LESSON);
    if (span_trim(task).size) {
        buffer_add_text(out, " (Task: ");
        add_text(out, task, LONGEST_TASK);
        buffer_add_char(out, ')');
    }
    buffer_add_char(out, '\n');
}
