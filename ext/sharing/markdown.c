#include "sharing/markdown.h"

#include "base/utf8.h"
#include "lessons/paths.h"

enum { LONGEST_LESSON = 2000, LONGEST_TASK = 200, LONGEST_MARKED = 500 };

static const char task_start[] = " (Task: ";

static char char_at(struct span text, size_t at) {
    return (char)(at < text.size ? text.data[at] : '\0');
}

static bool is_punctuation(char c) {
    return c > ' ' && c < 0x7f && !ascii_is_alnum(c);
}

/* The size of the `code span` that starts here, or 0. Nothing in one is markup. */
static size_t code_span_size(struct span text, size_t at) {
    if (text.data[at] != '`' || char_at(text, at - 1) == '`') {
        return 0;
    }
    size_t inside = span_find(span_from(text, at + 1), "`");
    bool is_closed = inside && inside != SPAN_NOT_FOUND && char_at(text, at + inside + 2) != '`';
    return is_closed ? inside + 2 : 0;
}

/* Whether a renderer would act on this character of a word. In a CLAUDE.md, @ includes a file. */
static bool is_markup(struct span word, size_t at) {
    char before = char_at(word, at - 1);
    char after = char_at(word, at + 1);
    switch (word.data[at]) {
    case '@':
        return after && !ascii_is_alnum(before);
    case '<':
        return ascii_is_alpha(after) || ascii_is_among(after, "/!?");
    case '&':
        return (ascii_is_alpha(after) || after == '#') && span_has(span_from(word, at), ";");
    case ']':
        return ascii_is_among(after, "([:");
    case '\\':
        return is_punctuation(after);
    case '_':
        return word.size > 1 && !(ascii_is_alnum(before) && ascii_is_alnum(after));
    case '*':
        return word.size > 1;
    case '~':
        return before && before != '(';
    default:
        return false;
    }
}

/* A word with markup becomes a code span. Beside a backtick it cannot, and gets backslashes. */
static void add_word(struct buffer *out, struct span word, bool touches_backtick) {
    bool has_markup = false;
    for (size_t i = 0; i < word.size; i++) {
        has_markup = has_markup || is_markup(word, i);
    }
    if (has_markup && !touches_backtick) {
        size_t size = word.size - ascii_is_among(word.data[word.size - 1], ".,");
        buffer_printf(out, "`%.*s`%.*s", (int)size, word.data, SPAN_FORMAT(span_from(word, size)));
        return;
    }
    for (size_t i = 0; i < word.size; i++) {
        bool is_escaped = is_markup(word, i) || (touches_backtick && word.data[i] == '\\');
        buffer_add_text(out, is_escaped ? "\\" : "");
        buffer_add_char(out, word.data[i]);
    }
}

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

/* Escapes what would begin a heading, a quotation or another list, and gives how much it wrote. */
static size_t add_start(struct buffer *out, const char *line) {
    size_t digits = strspn(line, "0123456789");
    size_t marks = digits ? strspn(line + digits, ".)") : strspn(line, "#+-*_ ");
    const char *end = line + digits + marks;
    bool is_set_apart = marks && (!*end || *end == ' ' || end[-1] == ' ');
    if (!is_set_apart && *line != '>') {
        return 0;
    }
    buffer_printf(out, "%.*s\\%c", (int)digits, line, line[digits]);
    return digits + 1;
}

/* Up to a space or a backtick, except that the words of a [link's text](target) stay together. */
static size_t word_size(const char *text) {
    size_t label = *text == '[' ? 1 + strcspn(text + 1, "[]`") : 0;
    label = strncmp(text + label, "](", 2) == 0 ? label : 0;
    return label + strcspn(text + label, " `");
}

static void add_text(struct buffer *out, struct span text, size_t longest, bool starts_item) {
    struct buffer one_line = {0};
    add_one_line(&one_line, text, longest);
    struct span line = buffer_span(&one_line);
    for (size_t at = starts_item ? add_start(out, line.data) : 0, size = 0; at < line.size;
         at += size) {
        size = word_size(line.data + at);
        if (size) {
            add_word(out, (struct span){line.data + at, size},
                     char_at(line, at - 1) == '`' || line.data[at + size] == '`');
            continue;
        }
        size = code_span_size(line, at);
        buffer_add_text(out, !size && line.data[at] == '`' ? "\\" : "");
        size += !size;
        buffer_add(out, (struct span){line.data + at, size});
    }
    out->failed = out->failed || one_line.failed;
    buffer_free(&one_line);
}

void markdown_add_lesson(struct buffer *out, struct span lesson, struct span task) {
    buffer_add_text(out, "- ");
    add_text(out, lesson, LONGEST_LESSON, true);
    if (span_trim(task).size) {
        buffer_add_text(out, task_start);
        add_text(out, task, LONGEST_TASK, false);
        buffer_add_char(out, ')');
    }
}

void markdown_take_task(struct span *text, struct span *task) {
    size_t start = span_find(*text, task_start);
    if (start != SPAN_NOT_FOUND && span_ends(*text, ")")) {
        *task = span_from(span_head(*text, text->size - 1), start + strlen(task_start));
        text->size = start;
    }
    *text = path_without_caveat(*text);
}

/* Where the bold text that starts here ends, or 0. The stars of a glob are no such text. */
static size_t bold_end(struct span text, size_t at) {
    struct span rest = span_head(span_from(text, at), LONGEST_MARKED);
    if ((at && !ascii_is_among(text.data[at - 1], " (")) || !span_take(&rest, "**") ||
        ascii_is_among(char_at(rest, 0), " /.*")) {
        return 0;
    }
    size_t size = span_find(rest, "**");
    return size != SPAN_NOT_FOUND && !ascii_is_among(rest.data[size - 1], " /") ? at + 2 + size : 0;
}

void markdown_add_plain(struct buffer *out, struct span text) {
    size_t closing = 0;
    for (size_t at = 0; at < text.size;) {
        struct span rest = span_head(span_from(text, at), LONGEST_MARKED);
        size_t size = code_span_size(text, at);
        size_t end = bold_end(text, at);
        if (end || (at && at == closing)) {
            closing = end;
            at += 2;
        } else if (span_starts(rest, "<!--") && span_has(rest, "-->")) {
            at += span_find(rest, "-->") + strlen("-->");
        } else {
            at +=
                text.data[at] == '\\' && ascii_is_among(char_at(text, at + 1), "`*_[]<>&~@$#+-)\\");
            size += !size;
            buffer_add(out, (struct span){text.data + at, size});
            at += size;
        }
    }
}
