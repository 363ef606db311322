#include "base/shell.h"

static char take_char(struct span *line) {
    char c = line->data[0];
    *line = span_from(*line, 1);
    return c;
}

static void skip_blanks(struct span *line) {
    while (span_take(line, " ") || span_take(line, "\t") || span_take(line, "\r") ||
           span_take(line, "\\\n")) {
    }
}

/* Copies the rest of $(...) as it stands. */
static void take_substitution(struct span *line, struct buffer *word) {
    buffer_add_text(word, "$(");
    for (size_t depth = 1; depth && line->size;) {
        char c = take_char(line);
        depth = depth + (c == '(') - (c == ')');
        buffer_add_char(word, c);
    }
}

static const char *take_word(struct arena *arena, struct span *line) {
    struct buffer word = {0};
    bool is_quoted = false;
    while (line->size && (is_quoted || !ascii_is_among(line->data[0], " \t\r\n;&|()<>"))) {
        if (span_take(line, "$(")) {
            take_substitution(line, &word);
        } else if (span_take(line, "\"")) {
            is_quoted = !is_quoted;
        } else if (!is_quoted && ascii_is_among(line->data[0], "'`")) {
            char quote = take_char(line);
            buffer_add(&word, span_take_until(line, quote));
        } else if (!span_take(line, "\\\n")) {
            char c = take_char(line);
            bool escapes =
                c == '\\' && line->size && (!is_quoted || ascii_is_among(*line->data, "\"\\$`"));
            buffer_add_char(&word, escapes ? take_char(line) : c);
        }
    }
    return arena_take(arena, &word).data;
}

/* Steps over the body of a here-document and the line that ends it. */
static struct span take_document(struct span *line, const char *delimiter) {
    struct span body = *line;
    while (line->size && !span_is(span_trim(span_take_until(line, '\n')), delimiter)) {
    }
    return span_head(body, body.size - line->size);
}

/* The body begins on the next line, so the rest of this one is moved up to what follows it. */
static void take_here_document(struct arena *arena, struct span *line,
                               struct simple_command *command) {
    enum { LONGEST_REST = 1024 };
    span_take(line, "-");
    skip_blanks(line);
    const char *delimiter = take_word(arena, line);
    size_t rest_size = span_find(span_head(*line, LONGEST_REST), "\n");
    if (rest_size == SPAN_NOT_FOUND) {
        return;
    }
    struct span rest = span_head(*line, rest_size + 1);
    *line = span_from(*line, rest.size);
    command->document_hash = span_hash(take_document(line, delimiter));
    char *moved = (char *)line->data - rest.size;
    memmove(moved, rest.data, rest.size);
    *line = (struct span){moved, rest.size + line->size};
}

static bool take_redirection(struct arena *arena, struct span *line,
                             struct simple_command *command) {
    struct span rest = *line;
    if (rest.size && (ascii_is_digit(*rest.data) || *rest.data == '&')) {
        take_char(&rest);
    }
    if (!rest.size || !ascii_is_among(*rest.data, "<>")) {
        return false;
    }
    if (!span_starts(rest, "<<<") && span_take(&rest, "<<")) {
        take_here_document(arena, &rest, command);
    } else {
        bool is_output = *rest.data == '>';
        while (rest.size && ascii_is_among(*rest.data, "<>")) {
            take_char(&rest);
        }
        bool joins_streams = span_take(&rest, "&");
        command->redirects_output |= is_output && !joins_streams;
        skip_blanks(&rest);
        const char *file = take_word(arena, &rest);
        bool is_stdout = is_output && !joins_streams && *line->data != '2';
        command->output_file = is_stdout ? file : command->output_file;
    }
    *line = rest;
    return true;
}

static bool take_joint(struct span *line, enum joint *joint) {
    static const struct {
        const char *text;
        enum joint joint;
    } joints[] = {
        {"&&", JOINT_AND},       {"||", JOINT_OR},      {"|&", JOINT_PIPE},
        {"|", JOINT_PIPE},       {";", JOINT_SEQUENCE}, {"\n", JOINT_SEQUENCE},
        {"&", JOINT_BACKGROUND}, {"(", JOINT_OPEN},     {")", JOINT_CLOSE},
    };
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        if (span_take(line, joints[i].text)) {
            *joint = joints[i].joint;
            return true;
        }
    }
    return false;
}

static void take_next_word(struct arena *arena, struct span *line, struct simple_command *command) {
    struct span source = *line;
    const char *word = take_word(arena, line);
    source.size -= line->size;
    const char *spelling = span_is(source, word) ? word : arena_copy(arena, source);
    const char **words = arena_extend(arena, (void *)command->words, command->count, sizeof word);
    const char **spellings =
        arena_extend(arena, (void *)command->spellings, command->count, sizeof word);
    if (words && spellings && spelling) {
        command->words = words;
        command->spellings = spellings;
        words[command->count] = word;
        spellings[command->count++] = spelling;
    }
}

struct simple_command shell_take_command(struct arena *arena, struct span *line) {
    struct simple_command command = {0};
    for (skip_blanks(line); line->size && !arena->failed; skip_blanks(line)) {
        if (span_starts(*line, "#")) {
            *line = span_from(*line, span_find(*line, "\n"));
        } else if (!take_redirection(arena, line, &command)) {
            if (take_joint(line, &command.joint)) {
                break;
            }
            take_next_word(arena, line, &command);
        }
    }
    return command;
}

void shell_add_word(struct buffer *line, struct span word) {
    bool is_plain = word.size > 0;
    for (size_t i = 0; i < word.size; i++) {
        is_plain &= ascii_is_alnum(word.data[i]) || ascii_is_among(word.data[i], "-_./:=,+@%");
    }
    buffer_add_text(line, line->size ? " " : "");
    buffer_add_text(line, is_plain ? "" : "'");
    for (size_t i = 0; i < word.size; i++) {
        buffer_add(line, word.data[i] == '\'' ? span_of("'\\''") : (struct span){word.data + i, 1});
    }
    buffer_add_text(line, is_plain ? "" : "'");
}
