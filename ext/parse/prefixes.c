#include "parse/prefixes.h"

#include "parse/scan.h"

enum {
    LONGEST_PREFIX = 200,
    LONGEST_PROGRAM = 40,
    MOST_PREFIXES = 3,
    LONGEST_RECORD = 16,
    NARROWEST_CONSOLE = 50,
    USUAL_CONSOLE = 119,
    LONGEST_UNWRAPPED = 8192,
};

/* Steps over text of this shape, in which 9 stands for any digit. */
static bool take_shape(struct span *text, const char *shape) {
    size_t size = strlen(shape);
    for (size_t i = 0; i < size; i++) {
        if (i == text->size ||
            (shape[i] == '9' ? !ascii_is_digit(text->data[i]) : text->data[i] != shape[i])) {
            return false;
        }
    }
    *text = span_from(*text, size);
    return true;
}

static bool take_gap(struct span *text) {
    return !text->size || span_take(text, " ");
}

/* "2024-01-02T03:04:05.678Z ", "[03:04:05] " and their like */
static bool take_timestamp(struct span *text) {
    bool is_bracketed = span_take(text, "[");
    if (!take_shape(text, "9999-99-99T")) {
        take_shape(text, "9999-99-99 ");
    }
    if (!take_shape(text, "99:99:99")) {
        return take_shape(text, "99:99 ") && span_starts(span_trim_start(*text), "[");
    }
    if (take_shape(text, ".9") || take_shape(text, ",9")) {
        while (take_shape(text, "9")) {
        }
    }
    if (!span_take(text, "Z") && !take_shape(text, "+99:99")) {
        take_shape(text, "-99:99");
    }
    if ((is_bracketed && !span_take(text, "]")) || !take_gap(text)) {
        return false;
    }
    if (!take_shape(text, "99O ")) { /* GitLab's stream number */
        take_shape(text, "99E ");
    }
    return true;
}

/* "job<tab>step<tab>timestamp ", from `gh run view --log` */
static bool take_job_and_step(struct span *text) {
    span_take_until(text, '\t');
    span_take_until(text, '\t');
    return take_timestamp(text);
}

/* "##[error]" from GitHub and Azure, "#12 3.456 " from Docker */
static bool take_hash_mark(struct span *text) {
    int number = 0;
    return take_any(text, LIST("##[error]", "##[warning]")) ||
           (span_take(text, "#") && span_take_int(text, &number) && span_take(text, " ") &&
            span_take_int(text, &number) && span_take(text, ".") && span_take_int(text, &number) &&
            take_gap(text));
}

/* "[0] ", "[web] ", the "[CI/test]   | " of act and a Jenkins branch before Maven's level, but not
 * that level itself or the "[gw0] " of a pytest worker */
static bool take_label(struct span *text) {
    span_take(text, "[");
    struct span label = span_take_until(text, ']');
    if (span_has(label, "/") && label.data[0] != '@' && take_any(text, LIST("   | ", "   |"))) {
        return true;
    }
    if (starts_with_any(*text, LIST(" [INFO]", " [WARNING]", " [ERROR]"))) {
        return !span_is(label, "ERROR") && !span_is(label, "WARNING") && span_take(text, " ");
    }
    return is_word(label, "@/:_-") && !ascii_is_upper(label.data[0]) &&
           !starts_with_any(label, LIST("gw", "error", "warn", "javac")) && span_take(text, " ");
}

/* "web:lint: " from Turborepo, "@scope/web: " from Lerna */
static bool take_task(struct span *text) {
    struct span task = span_take_until(text, ' ');
    drop_suffix(&task, ":");
    struct span script = task;
    struct span package = span_take_until(&script, ':');
    if (package.size == task.size) {
        return span_starts(task, "@") && is_word(task, "@/._-");
    }
    return is_word(task, "@/:._-") && package.size > 1 && script.size &&
           ascii_is_lower(script.data[0]) && is_word(script, ":_-") && !span_has(script, "::");
}

/* "packages/web test: " from pnpm */
static bool take_folder_and_script(struct span *text) {
    struct span folder = span_take_until(text, ' ');
    struct span script = span_take_until(text, ' ');
    return drop_suffix(&script, ":") && is_word(script, ":_-") && ascii_is_lower(script.data[0]) &&
           (span_is(folder, ".") ||
            (is_word(folder, "@/_-") && folder.data[0] != '/' && span_has(folder, "/")));
}

/* "web-1  | " from Compose */
static bool take_service(struct span *text) {
    struct span service = span_take_until(text, ' ');
    *text = span_trim_start(*text);
    return span_take(text, "|") && take_gap(text) && is_word(service, "._-") &&
           ends_with_any(service, LIST("-1", "_1", "-2", "_2"));
}

static bool try_prefix(struct span *line, bool (*take)(struct span *text)) {
    struct span rest = *line;
    bool found = take(&rest);
    *line = found ? rest : *line;
    return found;
}

static bool try_source(struct span *line, bool (*take)(struct span *text), uint64_t *source) {
    struct span labelled = *line;
    bool found = try_prefix(line, take);
    *source = found ? span_hash(text_before(labelled, " ")) : *source;
    return found;
}

/* 0 for an indented line, which has no prefix. */
static size_t first_word_size(struct span line) {
    struct span head = span_head(line, LONGEST_PREFIX);
    if (!head.size || head.data[0] == ' ' || head.data[0] == '\t') {
        return 0;
    }
    const char *space = memchr(head.data, ' ', head.size);
    return space ? (size_t)(space - head.data) : head.size;
}

/* This runs on every line, so a byte or two decides which prefixes are worth trying. */
static bool take_prefix(struct span *line, size_t word, uint64_t *source) {
    struct span head = span_head(*line, LONGEST_PREFIX);
    char first = head.data[0];
    bool may_be_time =
        ascii_is_digit(first) && head.size > 4 && (head.data[2] == ':' || head.data[4] == '-');
    if (((first == '[' || may_be_time) && try_prefix(line, take_timestamp)) ||
        (first == '[' && try_source(line, take_label, source)) ||
        (first == '#' && try_prefix(line, take_hash_mark)) ||
        (memchr(head.data, '\t', head.size) && try_prefix(line, take_job_and_step))) {
        return true;
    }
    char last = head.data[word - 1];
    if (last == ':') {
        return try_source(line, take_task, source);
    }
    if ((last == '1' || last == '2') && try_source(line, take_service, source)) {
        return true;
    }
    bool may_be_folder = word > sizeof "test"
                             ? word + 1 < head.size && ascii_is_lower(head.data[word + 1])
                             : first == '.';
    return may_be_folder && try_source(line, take_folder_and_script, source);
}

/* PowerShell turns a program's first line on stderr into "cargo : line" and an error record. */
static bool take_program(struct span *text) {
    struct span program = span_take_until(text, ' ');
    bool is_program =
        is_word(program, "._-\\/") &&
        (ends_with_any(program, LIST(".exe", ".cmd", ".bat")) ||
         starts_with_any(program, LIST("cargo", "rustc", "npm", "npx", "pnpm", "yarn", "node",
                                       "bun", "py", "uv", "poetry", "go", "mvn", "gradle", "java",
                                       "gcc", "clang", "make", "cmd", "tsc", "eslint", "jest",
                                       "vitest", "ruff", "mypy", "docker", ".\\", "./")));
    return is_program && span_take(text, ":") && take_gap(text);
}

/* Whether the line is part of an error record's decoration, whose wording follows the locale. */
static bool is_decoration(struct prefixes *prefixes, struct span line) {
    struct span body = span_trim(line);
    bool follows_record = prefixes->follows_record;
    prefixes->follows_record = false;
    if (span_starts(body, "+ FullyQualifiedErrorId")) {
        prefixes->record_lines = 0;
        prefixes->follows_record = true;
        return true;
    }
    if (!prefixes->record_lines) {
        return follows_record && !body.size;
    }
    prefixes->record_lines--;
    if (span_starts(body, "+ CategoryInfo") && !span_ends(body, "Exception")) {
        prefixes->console_width = line.size;
    }
    prefixes->in_record |= span_starts(body, "+ ") || span_has(body, ".ps1:") ||
                           (span_has(body, ":1 ") && ascii_is_digit(body.data[body.size - 1])) ||
                           span_starts(body, "At line:");
    return prefixes->in_record;
}

static void give_held(struct prefixes *prefixes) {
    if (prefixes->held.size) {
        prefixes->take(prefixes->context, buffer_span(&prefixes->held));
        buffer_truncate(&prefixes->held, 0);
    }
}

/* PowerShell wraps stderr to the console's width. It breaks after a space, which it leaves, or
 * within a word at the last column. `width` includes any prefix. */
static void unwrap(struct prefixes *prefixes, struct span line, size_t width) {
    struct buffer *held = &prefixes->held;
    size_t first_word = text_before(line, " ").size;
    if (!first_word || held->size + first_word < NARROWEST_CONSOLE ||
        held->size > LONGEST_UNWRAPPED ||
        starts_with_any(line, LIST("error:", "error[", "warning:", "test ", "FAIL", "=="))) {
        give_held(prefixes);
    }
    bool may_continue =
        span_ends(line, " ")
            ? span_trim(line).size && !span_ends(line, "... ")
            : width == (prefixes->console_width ? prefixes->console_width : USUAL_CONSOLE) &&
                  !ends_with_any(line, LIST("=", "_", "-", "]", "!"));
    if (!held->size && !may_continue) {
        prefixes->take(prefixes->context, line);
        return;
    }
    buffer_add(held, line);
    if (!may_continue) {
        give_held(prefixes);
    }
}

/* Steps over "[1;31m", or gcc's "[m[K". */
static bool take_colour(struct span *text) {
    int number = 0;
    if (!span_take(text, "[") || (!span_take_int(text, &number) && !span_starts(*text, "m[K"))) {
        return false;
    }
    while (span_take(text, ";") && span_take_int(text, &number)) {
    }
    return take_any(text, LIST("m[K", "m"));
}

static bool resets_colour(struct span line) {
    for (const char *at; line.size && (at = memchr(line.data, '[', line.size));) {
        line = span_from(line, (size_t)(at - line.data) + 1);
        if (take_any(&line, LIST("0m", "39m", "22m", "m[K")) && !span_starts(line, "]")) {
            return true;
        }
    }
    return false;
}

/* A log that was pasted or passed through a pager has lost its escape bytes, or shows them as
 * arrows, but keeps the rest of each colour. Only a reset shows that "[1m" is one. */
static struct span without_colours(struct buffer *out, struct span line) {
    buffer_truncate(out, 0);
    while (line.size) {
        struct span rest = line;
        take_any(&rest, LIST("←", "␛"));
        if (take_colour(&rest)) {
            line = rest;
        } else {
            buffer_add_char(out, line.data[0]);
            line = span_from(line, 1);
        }
    }
    return buffer_span(out);
}

void prefixes_feed(void *context, struct span line) {
    struct prefixes *prefixes = context;
    if (resets_colour(line)) {
        line = without_colours(&prefixes->uncoloured, line);
    }
    prefixes->source = 0;
    size_t word = first_word_size(line);
    for (int count = 0;
         count < MOST_PREFIXES && word && take_prefix(&line, word, &prefixes->source); count++) {
        word = first_word_size(line);
    }
    size_t width = line.size;
    if (word + 1 < line.size && line.data[word + 1] == ':' && word < LONGEST_PROGRAM &&
        try_prefix(&line, take_program)) {
        give_held(prefixes);
        prefixes->is_powershell = true;
        prefixes->record_lines = LONGEST_RECORD;
        prefixes->in_record = false;
    } else if (!prefixes->is_powershell) {
        prefixes->take(prefixes->context, line);
        return;
    } else if (is_decoration(prefixes, line)) {
        give_held(prefixes);
        return;
    }
    span_take(&line, "System.Management.Automation.RemoteException"); /* its empty line */
    unwrap(prefixes, line, width);
}

bool prefixes_finish(struct prefixes *prefixes) {
    give_held(prefixes);
    bool failed = prefixes->held.failed || prefixes->uncoloured.failed;
    prefixes_free(prefixes);
    return !failed;
}

void prefixes_free(struct prefixes *prefixes) {
    buffer_free(&prefixes->held);
    buffer_free(&prefixes->uncoloured);
}
