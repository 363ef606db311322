/* Finds the rules in Markdown, line by line. A rule is a list item or a short paragraph, and its
 * task is the heading above it. A rule keeps its own words and markup, so nothing is rendered. */
#include "sharing/rules.h"

#include "sharing/lines.h"
#include "sharing/markdown.h"

enum { LONGEST_PARAGRAPH = 500, LONGEST_ITEM = 4000, CODE_INDENT = 4, MOST_LEAD_INS = 8 };
enum { PARAGRAPH = -1 };

/* Text that ends in a colon, which the items below it complete: "Never do these:". */
struct lead_in {
    struct span text;
    int indent; /* of its item, or PARAGRAPH */
    bool is_used;
};

struct reader {
    struct arena arena;
    struct buffer *out;
    struct buffer globs; /* JSON strings with commas between them */
    bool is_always;
    struct span heading;
    struct span closer; /* what ends the code block or comment that is open */
    struct buffer block;
    int block_indent; /* of the open item, or PARAGRAPH */
    int list_indent;  /* where the text of the last item begins; 0 outside a list */
    struct lead_in lead_ins[MOST_LEAD_INS];
    size_t lead_in_count;
};

static size_t run_of(struct span text, const char *characters) {
    size_t size = 0;
    while (size < text.size && text.data[size] && strchr(characters, text.data[size])) {
        size++;
    }
    return size;
}

static struct span without_ends(struct span text, const char *characters) {
    text = span_from(text, run_of(text, characters));
    while (text.size && run_of(span_from(text, text.size - 1), characters)) {
        text.size--;
    }
    return text;
}

/* Front matter. */

/* Takes `a, b`, `["a", "b"]` or `- a`. A comma in braces belongs to its glob. */
static void add_globs(struct reader *reader, struct span list) {
    list = span_trim(list);
    if (!span_take(&list, "- ") && span_ends(list, "]") && span_take(&list, "[")) {
        list.size--;
    }
    int depth = 0;
    for (size_t start = 0, at = 0; at <= list.size; at++) {
        char c = (char)(at < list.size ? list.data[at] : '\0');
        depth += (c == '{') - (c == '}');
        if (at == list.size || (c == ',' && depth <= 0)) {
            struct span glob = without_ends(span_from(span_head(list, at), start), " \t\"'");
            if (glob.size && !span_is(glob, "null")) {
                buffer_add_text(&reader->globs, reader->globs.size ? "," : "");
                json_add_string(&reader->globs, glob);
            }
            start = at + 1;
        }
    }
}

/* Cursor's front matter is not YAML, since its globs are not quoted. Claude Code names the globs
 * `paths`, and Copilot `applyTo`. */
static void read_setting(struct reader *reader, struct span line, struct span *key) {
    struct span value = span_trim(line);
    if (!run_of(line, " \t-#")) {
        *key = span_trim(span_take_until(&value, ':'));
    }
    if (span_starts(value, "#")) {
        return;
    }
    if (span_is(*key, "globs") || span_is(*key, "paths") || span_is(*key, "applyTo")) {
        add_globs(reader, value);
    } else if (span_is(*key, "alwaysApply") && value.size) {
        reader->is_always = span_is_ignoring_case(without_ends(value, " \t\"'"), "true");
    } else if (span_is(*key, "description") && !reader->heading.size) {
        reader->heading = without_ends(value, " \t\"'>|-");
    }
}

static bool read_front_matter(struct reader *reader, struct text_lines *lines) {
    struct text_lines ahead = *lines;
    struct span line = {0};
    while (text_lines_next(&ahead, &line) && !span_trim(line).size) {
    }
    struct reader settings = {0};
    struct span key = {0};
    bool is_open = span_is(span_trim(line), "---");
    while (is_open && text_lines_next(&ahead, &line)) {
        if (span_is(span_trim_end(line), "---")) {
            *lines = ahead;
            if (!reader->globs.size) {
                buffer_free(&reader->globs);
                reader->globs = settings.globs;
                settings.globs = (struct buffer){0};
            }
            reader->is_always = reader->is_always || settings.is_always;
            reader->heading = reader->heading.size ? reader->heading : settings.heading;
            break;
        }
        read_setting(&settings, line, &key);
        is_open = (key.size && !span_has(key, " ")) || !span_trim(line).size;
    }
    buffer_free(&settings.globs);
    return is_open && lines->number == ahead.number;
}

/* Rules. */

static void add_rule(struct reader *reader, struct span text) {
    struct buffer lesson = {0};
    for (size_t i = 0; i < reader->lead_in_count; i++) {
        buffer_printf(&lesson, "%.*s ", SPAN_FORMAT(reader->lead_ins[i].text));
        reader->lead_ins[i].is_used = true;
    }
    struct span task = reader->heading;
    markdown_take_task(&text, &task);
    buffer_add(&lesson, text);
    struct buffer *out = reader->out;
    buffer_add_text(out, "{\"lesson\":");
    json_add_string(out, buffer_span(&lesson));
    json_add_key(out, "task");
    json_add_string(out, task);
    buffer_printf(out, ",\"files\":[%s],\"always\":%s}\n", buffer_text(&reader->globs),
                  reader->is_always ? "true" : "false");
    out->failed = out->failed || lesson.failed || reader->globs.failed;
    buffer_free(&lesson);
}

/* An item that nothing completed is a rule by itself. */
static void end_lead_ins(struct reader *reader, int indent) {
    while (reader->lead_in_count && reader->lead_ins[reader->lead_in_count - 1].indent >= indent) {
        struct lead_in ended = reader->lead_ins[--reader->lead_in_count];
        if (!ended.is_used && ended.indent != PARAGRAPH) {
            add_rule(reader, ended.text);
        }
    }
}

static bool is_only_link(struct span text) {
    return (span_starts(text, "[") || span_starts(text, "![")) && span_ends(text, ")") &&
           span_has(text, "](") && !span_has(span_from(text, span_find(text, "](")), " ");
}

static void end_block(struct reader *reader) {
    if (!reader->block.size) {
        return;
    }
    struct buffer plain = {0};
    markdown_add_plain(&plain, buffer_span(&reader->block));
    struct span text = span_trim(arena_take(&reader->arena, &plain));
    bool is_item = reader->block_indent != PARAGRAPH;
    bool is_include = span_starts(text, "@") && !span_has(text, " ");
    buffer_truncate(&reader->block, 0);
    if (!is_item) {
        end_lead_ins(reader, PARAGRAPH);
    }
    if (!text.size || text.size > (is_item ? LONGEST_ITEM : LONGEST_PARAGRAPH) || is_include ||
        is_only_link(text)) {
        return;
    }
    if (span_ends(text, ":") && reader->lead_in_count < MOST_LEAD_INS) {
        reader->lead_ins[reader->lead_in_count++] =
            (struct lead_in){text, reader->block_indent, false};
    } else {
        add_rule(reader, text);
    }
}

/* A code block or a table completes the lead-in before it, so the items that follow do not. */
static void start_exhibit(struct reader *reader) {
    end_block(reader);
    if (reader->lead_in_count && !reader->lead_ins[reader->lead_in_count - 1].is_used) {
        end_lead_ins(reader, reader->lead_ins[reader->lead_in_count - 1].indent);
    }
}

static void start_section(struct reader *reader, struct span heading) {
    struct buffer plain = {0};
    markdown_add_plain(&plain, heading);
    buffer_truncate(&reader->block, 0);
    end_lead_ins(reader, PARAGRAPH);
    reader->heading = span_trim(arena_take(&reader->arena, &plain));
    reader->list_indent = 0;
}

/* Lines. */

/* Steps over the blanks and quotation marks that begin a line, and gives their width. */
static int take_indent(struct span *line) {
    int width = 0;
    size_t size = run_of(*line, " \t>");
    for (size_t i = 0; i < size; i++) {
        width += line->data[i] == '\t' ? CODE_INDENT - width % CODE_INDENT : 1;
        width = line->data[i] == '>' ? -1 : width;
    }
    *line = span_trim(span_from(*line, size));
    return width < 0 ? 0 : width;
}

static bool take_bullet(struct span *line) {
    struct span rest = *line;
    int number = 0;
    bool has_bullet = span_take_int(&rest, &number)
                          ? span_take(&rest, ".") || span_take(&rest, ")")
                          : span_take(&rest, "-") || span_take(&rest, "*") ||
                                span_take(&rest, "+") || span_take(&rest, "•");
    if (!has_bullet || (rest.size && !run_of(rest, " \t") && !span_take(&rest, "\xc2\xa0"))) {
        return false;
    }
    *line = span_trim(rest);
    (void)(span_take(line, "[ ] ") || span_take(line, "[x] ") || span_take(line, "[X] "));
    return true;
}

/* True when the line belongs to a code block or a comment. */
static bool skip_fenced(struct reader *reader, struct span line) {
    size_t fence = run_of(line, span_starts(line, "~") ? "~" : "`");
    if (span_is(reader->closer, "-->")) {
        reader->closer = span_has(line, "-->") ? (struct span){0} : reader->closer;
    } else if (reader->closer.size) {
        bool closes =
            fence == line.size && span_same(span_head(line, reader->closer.size), reader->closer);
        reader->closer = closes ? (struct span){0} : reader->closer;
    } else if (fence >= 3 && !span_has(span_from(line, fence), "`")) {
        reader->closer = span_head(line, fence);
        start_exhibit(reader);
    } else if (span_starts(line, "<!--")) {
        reader->closer = span_of(span_has(line, "-->") ? NULL : "-->");
    } else {
        return false;
    }
    end_block(reader);
    return true;
}

/* A line across the page, a line of HTML, or a link's definition. */
static bool is_layout(struct span line) {
    return (line.size >= 3 && run_of(line, "-*_ |:") == line.size) ||
           (span_starts(line, "<") && span_ends(line, ">")) ||
           (span_starts(line, "[") && span_has(line, "]: ") && span_has(line, "/"));
}

static void read_line(struct reader *reader, struct span line) {
    int indent = take_indent(&line);
    bool is_code = line.size && !reader->block.size && indent >= reader->list_indent + CODE_INDENT;
    if (!reader->closer.size && (is_code || span_starts(line, "|"))) {
        start_exhibit(reader);
        return;
    }
    if (skip_fenced(reader, line)) {
        return;
    }
    size_t level = run_of(line, "#");
    bool is_in_paragraph = reader->block.size && reader->block_indent == PARAGRAPH;
    struct span text = line;
    if (is_in_paragraph && line.size > 1 && run_of(line, "=-") == line.size) {
        start_section(reader, buffer_span(&reader->block));
    } else if (level && (level == line.size || run_of(span_from(line, level), " \t"))) {
        end_block(reader);
        start_section(reader, span_ends(line, " #") || span_ends(line, "##")
                                  ? without_ends(line, "#")
                                  : span_from(line, level));
    } else if (!line.size || is_layout(line)) {
        end_block(reader);
    } else if (take_bullet(&text)) {
        end_block(reader);
        end_lead_ins(reader, indent);
        reader->block_indent = indent;
        reader->list_indent = indent + (int)(line.size - text.size);
        if (!skip_fenced(reader, text)) {
            buffer_add(&reader->block, text);
        }
    } else {
        if (!reader->block.size) {
            reader->block_indent = PARAGRAPH;
            reader->list_indent = indent ? reader->list_indent : 0;
        }
        buffer_printf(&reader->block, " %.*s", SPAN_FORMAT(line));
    }
}

static int check_lines(struct text_lines lines, struct error *error) {
    struct error cause;
    for (struct span line; text_lines_next(&lines, &line);) {
        if (line_check(line, &cause) != SQLITE_OK) {
            return error_set(error, SQLITE_ERROR, "line %d: %s", lines.number, cause.message);
        }
    }
    return SQLITE_OK;
}

int rules_read_markdown(struct span bytes, struct buffer *out, struct error *error) {
    struct reader reader = {.out = out};
    struct text_lines lines;
    int code = text_lines_open(&lines, bytes, error);
    code = code == SQLITE_OK ? check_lines(lines, error) : code;
    if (code == SQLITE_OK) {
        /* Cursor puts a block of its own before one that is pasted in. */
        if (read_front_matter(&reader, &lines)) {
            read_front_matter(&reader, &lines);
        }
        for (struct span line; text_lines_next(&lines, &line);) {
            read_line(&reader, line);
        }
        end_block(&reader);
        end_lead_ins(&reader, PARAGRAPH);
    }
    out->failed = out->failed || reader.arena.failed || reader.block.failed;
    buffer_free(&reader.globs);
    buffer_free(&reader.block);
    arena_free(&reader.arena);
    text_lines_free(&lines);
    return code;
}
